# A user's project, built against the installed package.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)

find_package(typeflat REQUIRED)
add_executable(first ../../docs/examples/first.cpp)
target_link_libraries(first PRIVATE typeflat::typeflat)
