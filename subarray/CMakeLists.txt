typeflat_layer(subarray SOURCES subarray.cpp USES typeflat_flatten)
