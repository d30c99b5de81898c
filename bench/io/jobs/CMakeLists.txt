add_executable(typeflat_jobs
  catalogue.cpp contents.cpp json.cpp main.cpp methods.cpp options.cpp part.cpp place.cpp race.cpp routing.cpp
  tables.cpp trial.cpp)
target_link_libraries(typeflat_jobs PRIVATE bench_support cxxopts::cxxopts nlohmann_json::nlohmann_json)
# Nothing in these is timed, and their libraries are slow to optimise.
set_source_files_properties(json.cpp options.cpp PROPERTIES COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS CXXOPTS_NO_REGEX)

# It finds the drop-in that was installed with it, wherever the two are moved.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(typeflat_jobs PROPERTIES OUTPUT_NAME typeflat-bench INSTALL_RPATH "$ORIGIN/${libraries}"
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS typeflat_jobs)
