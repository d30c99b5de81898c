# These see the private headers, in order to make pieces small and to do without shared memory.
add_executable(exchange_tests allocations.cpp arrays_test.cpp errors_test.cpp plans_test.cpp)
target_include_directories(exchange_tests PRIVATE $<TARGET_PROPERTY:typeflat_exchange,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(exchange_tests PRIVATE mpi_test_support typeflat_internals)
set_source_files_properties(allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Counts the library's allocations, and not the host's.
target_link_options(exchange_tests PRIVATE LINKER:--wrap=posix_memalign,--wrap=_Znwm)

add_mpi_test(exchange.1 1 exchange_tests "~[2]")
add_mpi_test(exchange.2 2 exchange_tests)
# MPICH spins while a plan is made, which is slow with more ranks than cores.
if(host_is_open_mpi)
  foreach(ranks 3 4 5 6 7)
    add_mpi_test(exchange.${ranks} ${ranks} exchange_tests "~[2]")
  endforeach()
else()
  add_mpi_test(exchange.3 3 exchange_tests "random plans*")
endif()

add_executable(exchange_c_test c_test.c)
set_target_properties(exchange_c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(exchange_c_test PRIVATE typeflat::typeflat)
add_mpi_test(exchange.c 2 exchange_c_test)
if(mpi_modules_work)
  add_executable(exchange_fortran_test fortran_test.f90)
  target_link_libraries(exchange_fortran_test PRIVATE typeflat::fortran MPI::MPI_Fortran)
  add_mpi_test(exchange.fortran 2 exchange_fortran_test)
endif()
