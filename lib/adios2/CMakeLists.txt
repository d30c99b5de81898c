# ADIOS2 2.11 renamed its target.
set(adios2_target $<TARGET_NAME_IF_EXISTS:adios2::cxx> $<$<NOT:$<TARGET_EXISTS:adios2::cxx>>:adios2::cxx11>)
typeflat_layer(adios2_layer SOURCES adios2.cpp io_order.cpp USES typeflat_subarray ${adios2_target})
typeflat_library(typeflat_adios2 adios2 typeflat_core adios2_layer)
target_link_libraries(typeflat_adios2 PUBLIC ${adios2_target})
