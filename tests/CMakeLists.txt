find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)
# Tests are quicker to compile this way, and hardly slower to run.
add_compile_options(-O1)
# Checking the tests' own arithmetic would take as long as compiling them.
if(is_sanitized)
  add_compile_options(-fno-sanitize=undefined -g0)
endif()
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O0;-fno-sanitize=address")
add_library(test_support STATIC
  support/guarded.cpp support/main.cpp support/random_recipes.cpp support/recipe.cpp support/testing.cpp
  support/selections.cpp support/typemap.cpp)
target_include_directories(test_support PUBLIC support)
target_compile_definitions(test_support PUBLIC TYPEFLAT_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_link_libraries(test_support PUBLIC typeflat::core Catch2::Catch2 Threads::Threads)

add_executable(core_tests support/core_main.cpp
  flatten/layout_test.cpp flatten/serialize_test.cpp subarray/selection_test.cpp subarray/subarray_test.cpp
  copy/combine_test.cpp copy/copy_test.cpp copy/external32_test.cpp copy/manners_test.cpp copy/pack_test.cpp
  copy/transpose_test.cpp)
target_link_libraries(core_tests PRIVATE test_support)
add_test(NAME core COMMAND core_tests "~[kernels]")
set_tests_properties(core PROPERTIES LABELS core TIMEOUT 600)

foreach(bridge hdf5 adios2)
  if(TARGET typeflat::${bridge} AND TARGET typeflat::hdf5)
    add_executable(${bridge}_tests support/core_main.cpp ${bridge}/${bridge}_test.cpp)
    target_link_libraries(${bridge}_tests PRIVATE test_support typeflat::${bridge} typeflat::hdf5)
    add_test(NAME ${bridge} COMMAND ${bridge}_tests)
    set_tests_properties(${bridge} PROPERTIES LABELS core TIMEOUT 600)
  endif()
endforeach()

set(simd_targets portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND simd_targets avx2 avx512 avx512vbmi)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND simd_targets neon)
endif()
foreach(target IN LISTS simd_targets)
  add_test(NAME kernels.${target} COMMAND core_tests "[kernels]")
  set_tests_properties(kernels.${target} PROPERTIES
    ENVIRONMENT TYPEFLAT_SIMD=${target} LABELS core SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

if(CMAKE_CXX_FLAGS_RELEASE MATCHES "fuzzer-no-link")
  add_executable(deserialize_fuzzer flatten/deserialize_fuzzer.cpp)
  target_link_options(deserialize_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(deserialize_fuzzer OBJECT flatten/deserialize_fuzzer.cpp)
endif()
target_link_libraries(deserialize_fuzzer PRIVATE typeflat::core)

if(NOT TYPEFLAT_MPI)
  return()
endif()

file(STRINGS mpi.env mpi_environment REGEX "=")

function(run_with_mpi test ranks)
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "${mpi_environment}" LABELS mpi PROCESSORS ${ranks} TIMEOUT 300 SKIP_REGULAR_EXPRESSION "skipped:"
    FAIL_REGULAR_EXPRESSION "No tests ran|assertions: - none")
endfunction()

function(add_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
    $<TARGET_FILE:${program}> ${ARGN})
  run_with_mpi(${name} ${ranks})
endfunction()

# Runs it with and without MPI_THREAD_MULTIPLE.
function(add_background_test name ranks program)
  add_mpi_test(${name} ${ranks} ${program} ${ARGN})
  add_mpi_test(${name}.single ${ranks} ${program} ${ARGN})
  set_property(TEST ${name}.single APPEND PROPERTY ENVIRONMENT TYPEFLAT_TEST_THREADS=single)
endfunction()

set_source_files_properties(support/mpi_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(mpi_test_support STATIC support/data_call.cpp support/host_types.cpp support/mpi_main.cpp)
target_link_libraries(mpi_test_support PUBLIC test_support typeflat::typeflat)

add_executable(mpi_tests mpi/flatten_test.cpp mpi/stage_test.cpp)
target_link_libraries(mpi_tests PRIVATE mpi_test_support)
add_mpi_test(mpi.1 1 mpi_tests)
add_mpi_test(mpi.2 2 mpi_tests "an illegal view*")
add_mpi_test(mpi.large 1 mpi_tests "[large]")

file(GLOB manual ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT snippets.cpp DEPENDS ${manual} docs/snippets.awk
  COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/docs/snippets.awk ${manual} > snippets.cpp)
add_library(manual_snippets OBJECT snippets.cpp)
set_target_properties(manual_snippets PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(manual_snippets PRIVATE docs)
target_compile_options(manual_snippets PRIVATE -w)
target_link_libraries(manual_snippets PRIVATE typeflat::typeflat)

add_test(NAME example.packing COMMAND packing)
foreach(example checkpoint scattered)
  add_mpi_test(example.${example} 2 ${example})
endforeach()
add_mpi_test(example.halo 4 halo)
add_mpi_test(example.particles 2 particles_c)
add_mpi_test(example.restart 3 restart_c)
add_mpi_test(example.stencil 3 stencil)
add_mpi_test(example.views 4 views)
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check archive ${PROJECT_BINARY_DIR})
run_with_mpi(package 2)

add_executable(io_tests io/failure_test.cpp io/file_test.cpp io/independent_test.cpp io/random_test.cpp
  io/options_test.cpp io/server_test.cpp io/stress_test.cpp io/view_check_test.cpp)
target_link_libraries(io_tests PRIVATE mpi_test_support)

# Cases tagged [2] are written for two ranks.
function(add_io_tests prefix)
  foreach(ranks 1 3 4 7)
    add_mpi_test(${prefix}.${ranks} ${ranks} io_tests "~[2]~[.]~[views]")
  endforeach()
  add_mpi_test(${prefix}.2 2 io_tests "~[.]~[views]")
  add_mpi_test(${prefix}.full_disk 2 io_tests "[mount]")
endfunction()

add_io_tests(io)
add_mpi_test(io.stress 2 io_tests "[stress]")
add_mpi_test(io.views 1 io_tests "[views]")
add_mpi_test(io.large 1 io_tests "[large]")

add_executable(c_test c/c_test.c)
set_target_properties(c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c_test PRIVATE -pedantic)
target_link_libraries(c_test PRIVATE typeflat::typeflat)
add_mpi_test(c 2 c_test)
add_executable(c_background_test c/background_test.c)
target_link_libraries(c_background_test PRIVATE typeflat::typeflat)
add_mpi_test(c.background 2 c_background_test)
find_program(PYTHON python3)
if(PYTHON)
  add_test(NAME languages COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/c/languages_test.py
    ${PROJECT_SOURCE_DIR}/include/typeflat
    $<$<TARGET_EXISTS:typeflat_fortran>:${PROJECT_BINARY_DIR}/lib/fortran/typeflat.f90> COMMAND_EXPAND_LISTS)
endif()
if(mpi_modules_work)
  add_executable(fortran_test fortran/fortran_test.f90)
  target_link_libraries(fortran_test PRIVATE typeflat::fortran MPI::MPI_Fortran)
  add_mpi_test(fortran 2 fortran_test)
  add_executable(fortran_background_test fortran/background_test.f90)
  target_link_libraries(fortran_background_test PRIVATE typeflat::fortran MPI::MPI_Fortran)
  add_mpi_test(fortran.background 2 fortran_background_test)
  foreach(binding use_mpi use_mpi_f08)
    string(TOUPPER ${binding} macro)
    foreach(test bottom kinds)
      add_executable(${binding}_${test}_test fortran/${test}_test.F90)
      target_compile_definitions(${binding}_${test}_test PRIVATE ${macro} PATH="${binding}_${test}.dat")
      target_link_libraries(${binding}_${test}_test PRIVATE typeflat::fortran MPI::MPI_Fortran)
    endforeach()
    add_mpi_test(fortran.bottom.${binding} 1 ${binding}_bottom_test)
    add_mpi_test(fortran.kinds.${binding} 2 ${binding}_kinds_test)
  endforeach()
  add_mpi_test(fortran.abort 1 use_mpi_f08_kinds_test without_ierror)
  set_tests_properties(fortran.abort PROPERTIES PASS_REGULAR_EXPRESSION "typeflat_layout_contiguous: .*negative"
    FAIL_REGULAR_EXPRESSION "went on")
  add_mpi_test(example.solver 3 solver_fortran)
endif()

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(OPEN_MPI mpi.h host_is_open_mpi)

# Tests of what surrounds a file: names, other writers, caches and limits. They watch their own system calls.
add_library(file_watch OBJECT support/file_watch.cpp)
target_compile_features(file_watch PRIVATE cxx_std_20)
add_executable(io_system_tests io/caching_test.cpp io/flush_test.cpp io/identity_test.cpp io/limits_test.cpp
  io/mixed_calls_test.cpp io/other_writers_test.cpp io/stored_external32_test.cpp)
target_link_libraries(io_system_tests PRIVATE mpi_test_support file_watch ${CMAKE_DL_LIBS})
add_executable(pmpi_system_tests pmpi/caching_test.cpp pmpi/environment_hints_test.cpp pmpi/hints_test.cpp
  pmpi/host_errors_test.cpp
  pmpi/host_forms_test.cpp pmpi/identity_test.cpp pmpi/limits_test.cpp pmpi/other_writers_test.cpp
  pmpi/race_test.cpp pmpi/romio_hints_test.cpp pmpi/shared_state_test.cpp)
target_link_libraries(pmpi_system_tests PRIVATE mpi_test_support file_watch typeflat::pmpi ${CMAKE_DL_LIBS})

# Runs the cases of each further argument's tag that also match `filter`.
function(add_tagged_tests layer suffix ranks filter)
  foreach(tag IN LISTS ARGN)
    add_mpi_test(${layer}.${tag}${suffix} ${ranks} ${layer}_system_tests "[${tag}]${filter}")
  endforeach()
endfunction()

# Cases tagged [romio] are for hosts whose I/O is ROMIO.
set(host_filter "")
if(host_is_open_mpi)
  set(host_filter "~[romio]")
endif()
add_tagged_tests(io "" 1 "${host_filter}" flush identity limits other_writers stored_external32)
add_tagged_tests(io "" 2 "${host_filter}" caching mixed_calls)
add_tagged_tests(pmpi "" 1 "${host_filter}" host_errors host_forms identity limits other_writers small_disk)
add_tagged_tests(pmpi "" 2 "${host_filter}" caching containers hints race shared_state)
# UCX would attach its own System V segments after the ranks have parted.
set_property(TEST pmpi.containers APPEND PROPERTY ENVIRONMENT UCX_TLS=posix,self)
add_executable(dying_client pmpi/clients/dying_client.c)
target_link_libraries(dying_client PRIVATE MPI::MPI_C)
add_test(NAME pmpi.leftovers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pmpi/leftovers ${MPIEXEC_EXECUTABLE}
  $<TARGET_FILE:typeflat_pmpi> $<TARGET_FILE:dying_client>)
run_with_mpi(pmpi.leftovers 2)
add_subdirectory(exchange)
add_subdirectory(io/layers)
add_subdirectory(io/background)
add_subdirectory(pmpi)

# The cases in which threads share the library's state, for ThreadSanitizer.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "sanitize=thread")
  foreach(program mpi_tests exchange_tests io_layer_tests pmpi_tests)
    add_mpi_test(threads.${program} 2 ${program} "[threads]")
  endforeach()
  add_background_test(threads.io_background_tests 2 io_background_tests "[threads]")
endif()

if(host_is_open_mpi)
  list(APPEND mpi_environment OMPI_MCA_io=^ompio)
  add_io_tests(io.romio)
  add_tagged_tests(io .romio 1 "" flush)
  add_tagged_tests(pmpi .romio 1 "" host_forms)
  add_tagged_tests(pmpi .romio 2 "" hints race)
endif()
list(APPEND mpi_environment ROMIO_HINTS=${CMAKE_CURRENT_SOURCE_DIR}/pmpi/romio_hints)
add_tagged_tests(pmpi "" 2 "" hints_file)
