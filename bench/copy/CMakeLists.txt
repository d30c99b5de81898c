# Takes only the layer that flattens, so that it is quick to build against another MPI.
add_executable(typeflat_shapes
  main.cpp odd_shapes.cpp ../support/measure.cpp ../support/shapes.cpp ${support}/host_types.cpp ${support}/testing.cpp)
target_include_directories(typeflat_shapes PRIVATE ../support ${support})
target_link_libraries(typeflat_shapes PRIVATE typeflat_mpi typeflat::core MPI::MPI_C)
