# Tests of calls that go on after they have returned. They see the private headers of lib/io.
add_executable(io_background_tests behind_test.cpp late_failure_test.cpp model_test.cpp request_test.cpp)
target_link_libraries(io_background_tests PRIVATE recorder)

add_background_test(io.background.1 1 io_background_tests "[model]")
add_background_test(io.background.2 2 io_background_tests)
# MPICH spins while it waits, which is slow with more ranks than cores.
if(host_is_open_mpi)
  add_mpi_test(io.background.3 3 io_background_tests "[model]")
  add_mpi_test(io.background.4.single 4 io_background_tests "[model]")
  set_property(TEST io.background.4.single APPEND PROPERTY ENVIRONMENT TYPEFLAT_TEST_THREADS=single)
endif()
