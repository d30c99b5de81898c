# How the folders become libraries.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/typeflat)

# A layer is one folder. It sees the private headers of the layers that it names, and no others.
function(typeflat_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  add_library(typeflat_${name} OBJECT ${layer_SOURCES})
  target_include_directories(typeflat_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(typeflat_${name} PUBLIC ${layer_USES})
  target_compile_options(typeflat_${name} PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
  # Lists are sorted and planned by counting bits, which is otherwise a call.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(typeflat_${name} PRIVATE -mpopcnt)
  endif()
endfunction()

function(typeflat_export_only target version_script)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${version_script},--exclude-libs=ALL,-Bsymbolic-functions)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${version_script})
endfunction()

# Makes `target` the component typeflat::`name`, here and once installed.
function(typeflat_publish target name)
  add_library(typeflat::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0)
  install(TARGETS ${target} EXPORT ${target} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${target} NAMESPACE typeflat:: FILE ${name}-targets.cmake DESTINATION ${package_dir})
endfunction()

function(typeflat_add_layers target)
  foreach(layer IN LISTS ARGN)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:typeflat_${layer}>)
  endforeach()
endfunction()

# Makes the component `name` of the layers that follow, on top of `base`.
function(typeflat_library target name base)
  add_library(${target})
  typeflat_add_layers(${target} ${ARGN})
  target_compile_features(${target} ${cxx_scope} cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PUBLIC ${base})
  if(BUILD_SHARED_LIBS AND base)
    # A shared library shows no internals, so the next takes its own copy of those that it needs.
    target_link_libraries(${target} PRIVATE typeflat_internals)
  endif()
  typeflat_export_only(${target} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/symbols.map)
  typeflat_publish(${target} ${name})
endfunction()
