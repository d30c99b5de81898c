set(support ${PROJECT_SOURCE_DIR}/tests/support)
add_library(bench_support STATIC support/measure.cpp ${support}/host_types.cpp ${support}/testing.cpp)
target_include_directories(bench_support PUBLIC support ${support})
target_link_libraries(bench_support PUBLIC typeflat::typeflat ${CMAKE_DL_LIBS})
# The programs load the drop-in by its name.
add_dependencies(bench_support typeflat_pmpi)
set(CMAKE_BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

add_subdirectory(io/jobs)
# The rest is not installed.
if(NOT TYPEFLAT_BENCHMARKS)
  return()
endif()

add_subdirectory(io/background)
add_subdirectory(exchange)
add_subdirectory(copy)
add_subdirectory(io/scale)
if(TARGET PkgConfig::parallel_hdf5)
  add_executable(hdf5_program pmpi/hdf5_program.c)
  target_link_libraries(hdf5_program PRIVATE PkgConfig::parallel_hdf5 MPI::MPI_C)
  add_dependencies(typeflat_jobs hdf5_program)
endif()

find_package(benchmark QUIET)
if(NOT benchmark_FOUND OR NOT TARGET typeflat::fortran)
  message(STATUS "Leaving out typeflat_bench, which needs Google Benchmark and a Fortran compiler")
  return()
endif()
add_executable(typeflat_bench
  c/calls_bench.cpp c/features_bench.cpp c/fortran_calls.f90 c/interface_bench.cpp c/method.cpp
  copy/operations_bench.cpp copy/pack_bench.cpp
  flatten/builder_bench.cpp flatten/flatten_bench.cpp flatten/growth_bench.cpp
  pmpi/lifetime_bench.cpp
  subarray/geometry_bench.cpp subarray/selection_bench.cpp
  support/harness.cpp support/shapes.cpp)
target_link_libraries(typeflat_bench PRIVATE bench_support typeflat::fortran benchmark::benchmark)
if(TARGET typeflat::hdf5)
  target_link_libraries(typeflat_bench PRIVATE typeflat::hdf5)
  target_compile_definitions(typeflat_bench PRIVATE TYPEFLAT_BENCH_HDF5)
endif()
