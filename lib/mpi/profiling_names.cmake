# Makes every MPI call of `target`, and of the layers on top of it, go to its PMPI_ name. A profiler then sees the
# program's calls, and none of typeflat's own.
function(typeflat_call_profiling_names target)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/profiling_names.h)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/mpi_declarations.c)
  file(WRITE ${probe} "#include <mpi.h>\n")
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE folders)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -E ${folders} ${probe}
    OUTPUT_VARIABLE declarations COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "PMPI_[A-Z][a-z_][A-Za-z0-9_]*" names "${declarations}")
  list(REMOVE_DUPLICATES names)
  list(TRANSFORM names REPLACE "^P(.+)$" "#pragma redefine_extname \\1 P\\1\n")
  string(JOIN "" pragmas ${names})
  file(CONFIGURE OUTPUT ${header} CONTENT "${pragmas}")
  target_compile_options(${target} PUBLIC "SHELL:-include \"${header}\"")
endfunction()
