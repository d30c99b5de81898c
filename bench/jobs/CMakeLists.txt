find_package(cxxopts REQUIRED)
find_package(nlohmann_json REQUIRED)
add_executable(typeflat_jobs
  catalogue.cpp contents.cpp json.cpp main.cpp methods.cpp options.cpp part.cpp place.cpp race.cpp routing.cpp
  tables.cpp trial.cpp)
target_link_libraries(typeflat_jobs PRIVATE bench_support cxxopts::cxxopts nlohmann_json::nlohmann_json)
# Nothing in these is timed, and their libraries are slow to optimise.
set_source_files_properties(json.cpp options.cpp PROPERTIES COMPILE_OPTIONS -O0)
