add_executable(differential_player
  file_program.cpp main.cpp mistakes.cpp observe.cpp pack_program.cpp shape.cpp transcript.cpp)
target_link_libraries(differential_player PRIVATE mpi_test_support ${CMAKE_DL_LIBS})

function(add_differential_test name ranks seeds)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare ${MPIEXEC_EXECUTABLE} ${ranks}
    $<TARGET_FILE:differential_player> ${seeds} ${ARGN})
  run_with_mpi(${name} ${ranks})
endfunction()

function(add_differential_tests prefix)
  add_differential_test(${prefix}.host_alone 2 20)
  add_differential_test(${prefix}.1 1 150 $<TARGET_FILE:typeflat_pmpi>)
  set_property(TEST ${prefix}.1 APPEND PROPERTY ENVIRONMENT TYPEFLAT_COMPILE=always)
  add_differential_test(${prefix}.2 2 50 $<TARGET_FILE:typeflat_pmpi>)
  # MPICH spins while it waits, which is slow with more ranks than cores.
  if(host_is_open_mpi)
    add_differential_test(${prefix}.3 3 25 $<TARGET_FILE:typeflat_pmpi>)
  endif()
endfunction()

add_differential_tests(differential)
if(host_is_open_mpi)
  list(APPEND mpi_environment OMPI_MCA_io=^ompio)
  add_differential_tests(differential.romio)
endif()
