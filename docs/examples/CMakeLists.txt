foreach(example checkpoint first halo packing restart scattered)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE typeflat::typeflat)
endforeach()
