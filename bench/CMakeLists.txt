set(support ${PROJECT_SOURCE_DIR}/tests/support)
add_library(bench_support STATIC measure.cpp ${support}/host_types.cpp ${support}/testing.cpp)
target_include_directories(bench_support PUBLIC . ${support})
target_link_libraries(bench_support PUBLIC typeflat::typeflat ${CMAKE_DL_LIBS})
# The programs load the drop-in by its name.
add_dependencies(bench_support typeflat_pmpi)
set(CMAKE_BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

add_subdirectory(jobs)
# The rest is not installed.
if(NOT TYPEFLAT_BENCHMARKS)
  return()
endif()

add_subdirectory(background)
add_subdirectory(exchange)
add_subdirectory(copy)
if(TARGET PkgConfig::parallel_hdf5)
  add_executable(hdf5_program hdf5_program.c)
  target_link_libraries(hdf5_program PRIVATE PkgConfig::parallel_hdf5 MPI::MPI_C)
  add_dependencies(typeflat_jobs hdf5_program)
endif()

find_package(benchmark QUIET)
if(NOT benchmark_FOUND OR NOT TARGET typeflat::fortran)
  message(STATUS "Leaving out typeflat_bench, which needs Google Benchmark and a Fortran compiler")
  return()
endif()
add_executable(typeflat_bench
  builder_bench.cpp calls_bench.cpp features_bench.cpp flatten_bench.cpp fortran_calls.f90 geometry_bench.cpp growth_bench.cpp harness.cpp
  interface_bench.cpp lifetime_bench.cpp method.cpp operations_bench.cpp pack_bench.cpp
  selection_bench.cpp shapes.cpp)
target_link_libraries(typeflat_bench PRIVATE bench_support typeflat::fortran benchmark::benchmark)
if(TARGET typeflat::hdf5)
  target_link_libraries(typeflat_bench PRIVATE typeflat::hdf5)
  target_compile_definitions(typeflat_bench PRIVATE TYPEFLAT_BENCH_HDF5)
endif()
