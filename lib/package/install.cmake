include(CMakePackageConfigHelpers)

install(DIRECTORY include/typeflat TYPE INCLUDE)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/typeflat-config.cmake.in typeflat-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(typeflat-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/typeflat-config.cmake ${PROJECT_BINARY_DIR}/typeflat-config-version.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_libraries -ltypeflat_core)
if(TYPEFLAT_MPI)
  set(pc_libraries "-ltypeflat ${pc_libraries}")
endif()
if(NOT BUILD_SHARED_LIBS)
  get_target_property(hwy_library hwy::hwy LOCATION)
  string(APPEND pc_libraries " ${hwy_library} ${OpenMP_CXX_FLAGS}")
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/typeflat.pc.in typeflat.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/typeflat.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
