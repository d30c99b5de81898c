find_package(benchmark REQUIRED)
if(NOT TARGET typeflat::fortran)
  message(FATAL_ERROR "The benchmarks need a Fortran compiler")
endif()

set(support ${PROJECT_SOURCE_DIR}/tests/support)
add_executable(typeflat_bench
  builder_bench.cpp calls_bench.cpp flatten_bench.cpp fortran_calls.f90 geometry_bench.cpp growth_bench.cpp harness.cpp
  interface_bench.cpp io_bench.cpp io_workloads.cpp message_bench.cpp method.cpp operations_bench.cpp pack_bench.cpp
  selection_bench.cpp shapes.cpp ${support}/host_types.cpp ${support}/testing.cpp)
add_dependencies(typeflat_bench typeflat_pmpi)
target_include_directories(typeflat_bench PRIVATE ${support})
target_compile_definitions(typeflat_bench PRIVATE TYPEFLAT_DROP_IN="$<TARGET_FILE:typeflat_pmpi>")
target_link_libraries(typeflat_bench PRIVATE typeflat::fortran benchmark::benchmark ${CMAKE_DL_LIBS})
if(TARGET typeflat::hdf5)
  target_link_libraries(typeflat_bench PRIVATE typeflat::hdf5)
  target_compile_definitions(typeflat_bench PRIVATE TYPEFLAT_BENCH_HDF5)
endif()
if(TARGET PkgConfig::parallel_hdf5)
  add_executable(hdf5_program hdf5_program.c)
  target_link_libraries(hdf5_program PRIVATE PkgConfig::parallel_hdf5 MPI::MPI_C)
  add_dependencies(typeflat_bench hdf5_program)
endif()
