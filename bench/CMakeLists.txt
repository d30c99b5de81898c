find_package(benchmark REQUIRED)

set(support ${PROJECT_SOURCE_DIR}/tests/support)
add_executable(typeflat_bench
  flatten_bench.cpp harness.cpp io_bench.cpp io_workloads.cpp operations_bench.cpp pack_bench.cpp selection_bench.cpp
  shapes.cpp
  ${support}/host_types.cpp ${support}/testing.cpp)
target_include_directories(typeflat_bench PRIVATE ${support})
target_link_libraries(typeflat_bench PRIVATE typeflat::typeflat benchmark::benchmark)
if(TARGET typeflat::hdf5)
  target_link_libraries(typeflat_bench PRIVATE typeflat::hdf5)
  target_compile_definitions(typeflat_bench PRIVATE TYPEFLAT_BENCH_HDF5)
endif()
