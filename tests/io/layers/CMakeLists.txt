# Tests that see the private headers of lib/io.
add_library(recorder STATIC recorder.cpp)
target_include_directories(recorder PUBLIC . $<TARGET_PROPERTY:typeflat_io,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(recorder PUBLIC mpi_test_support typeflat_internals)
set(scale ${PROJECT_SOURCE_DIR}/bench/io/scale)
add_executable(io_layer_tests choose_test.cpp faults_test.cpp file_calls_test.cpp lock_counter_test.cpp
  locks_test.cpp memory_test.cpp request_test.cpp
  lustre_test.cpp nodes_test.cpp pretended_nodes.cpp schedule_test.cpp simulation_test.cpp topology_test.cpp
  ${scale}/ledger.cpp ${scale}/requests.cpp ${scale}/romio.cpp ${scale}/two_levels.cpp)
target_include_directories(io_layer_tests PRIVATE ${scale})
target_link_libraries(io_layer_tests PRIVATE recorder)

add_mpi_test(io.choose 1 io_layer_tests "[choose]")
add_mpi_test(io.schedule 1 io_layer_tests "[schedule]")
add_mpi_test(io.requests 1 io_layer_tests "[requests]")
foreach(tag faults file_calls locks)
  add_mpi_test(io.${tag} 2 io_layer_tests "[${tag}]")
endforeach()
foreach(way disk.disable disk.enable server.disable server.enable)
  foreach(buffer default hinted)
    add_mpi_test(io.memory.${way}.${buffer} 2 io_layer_tests "[memory]" --section ${way}.${buffer})
  endforeach()
endforeach()
add_mpi_test(io.lock_counter 3 io_layer_tests "[lock_counter]")
# MPICH spins while it waits, which is slow with more ranks than cores.
if(host_is_open_mpi)
  add_mpi_test(io.faults.3 3 io_layer_tests "[faults]")
  add_mpi_test(io.nodes 7 io_layer_tests "[nodes]")
endif()
add_mpi_test(io.no_shared_memory 3 io_layer_tests "[no_shared_memory]")
