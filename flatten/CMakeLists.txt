typeflat_layer(flatten SOURCES
  array.cpp builders.cpp describe.cpp element.cpp layout.cpp node.cpp normalise.cpp overlap.cpp seek.cpp
  segments.cpp serialize.cpp signature.cpp sorted.cpp sorted_cells.cpp strides.cpp wire.cpp)
