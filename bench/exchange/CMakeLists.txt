# It takes only the layers that it needs, so that it is quick to build against each MPI.
add_executable(typeflat_exchanges
  arrays.cpp contest.cpp main.cpp shifts.cpp ../support/measure.cpp ../support/shapes.cpp ${support}/host_types.cpp ${support}/testing.cpp)
typeflat_add_layers(typeflat_exchanges flatten subarray copy mpi exchange)
target_include_directories(typeflat_exchanges PRIVATE ../support ${support} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(typeflat_exchanges PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(typeflat_exchanges PRIVATE hwy::hwy OpenMP::OpenMP_CXX MPI::MPI_C)
