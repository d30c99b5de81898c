typeflat_layer(c_layer SOURCES boundary.cpp boxes.cpp copies.cpp files.cpp layouts.cpp staging.cpp USES typeflat_io)
