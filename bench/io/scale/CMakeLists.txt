find_package(cxxopts REQUIRED)
add_executable(typeflat_scale ledger.cpp main.cpp requests.cpp romio.cpp two_levels.cpp)
target_include_directories(typeflat_scale PRIVATE $<TARGET_PROPERTY:typeflat_io,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(typeflat_scale PRIVATE typeflat::typeflat typeflat_internals cxxopts::cxxopts)
