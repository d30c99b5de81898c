# The engine holds its own copy of typeflat, and shows none of it, so that it suits a program that links typeflat too.
typeflat_layer(pmpi_layer
  SOURCES compiled_types.cpp data_access.cpp device.cpp entry.cpp errors.cpp handlers.cpp host_classes.cpp
    opening.cpp
    packing.cpp report.cpp requests.cpp served_file.cpp views.cpp
  USES typeflat_io)
# As one file, the steps of a small pack are inlined into each other.
set_target_properties(typeflat_pmpi_layer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_subdirectory(report)
add_library(typeflat_pmpi_engine MODULE own_calls.c)
typeflat_add_layers(typeflat_pmpi_engine pmpi_layer pmpi_report)
target_compile_definitions(typeflat_pmpi_engine PRIVATE _GNU_SOURCE)
target_link_libraries(typeflat_pmpi_engine PRIVATE typeflat_internals MPI::MPI_C ${CMAKE_DL_LIBS})
typeflat_export_only(typeflat_pmpi_engine ${CMAKE_CURRENT_SOURCE_DIR}/engine.map)
install(TARGETS typeflat_pmpi_engine LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

add_library(typeflat_pmpi SHARED shim.c)
add_dependencies(typeflat_pmpi typeflat_pmpi_engine)
target_include_directories(typeflat_pmpi SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(typeflat_pmpi PRIVATE
  _GNU_SOURCE TYPEFLAT_ENGINE="$<TARGET_FILE_NAME:typeflat_pmpi_engine>")
target_link_libraries(typeflat_pmpi PRIVATE ${CMAKE_DL_LIBS})
# A program may reach these functions only through other libraries, and the linker would then drop this one.
target_link_options(typeflat_pmpi PRIVATE LINKER:--as-needed
  INTERFACE LINKER:--push-state,--no-as-needed $<TARGET_FILE:typeflat::pmpi> LINKER:--pop-state)
typeflat_publish(typeflat_pmpi pmpi)
