typeflat_layer(subarray
  SOURCES
    box.cpp box_range.cpp chunks.cpp decomposition.cpp level.cpp selection.cpp selection_layout.cpp
    set_operations.cpp subarray.cpp
  USES typeflat_flatten)
