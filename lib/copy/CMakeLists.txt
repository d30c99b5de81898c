set(kernels combine listed prefetching ragged shuffle strided target transpose)
list(TRANSFORM kernels REPLACE ".+" kernels/\\0.cpp)
# Each includes itself once for every instruction set.
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
typeflat_layer(copy
  SOURCES
    ${kernels} kernels/columns.cpp kernels/nested.cpp box_copy.cpp caches.cpp combine.cpp copy.cpp direct.cpp
    external32.cpp external_values.cpp loops.cpp manners.cpp nest.cpp pack.cpp planner.cpp race.cpp range.cpp
    rivals.cpp spacing.cpp tables.cpp
  USES typeflat_subarray typeflat_flatten)
target_link_libraries(typeflat_copy PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
set(TYPEFLAT_TARGETS "HWY_AVX3_DL|HWY_AVX3|HWY_AVX2|HWY_NEON" CACHE STRING "Instruction sets, beside plain C++")
mark_as_advanced(TYPEFLAT_TARGETS)
target_compile_definitions(typeflat_copy PRIVATE
  HWY_WANT_AVX3_DL "HWY_DISABLED_TARGETS=~(${TYPEFLAT_TARGETS}|HWY_EMU128|HWY_SCALAR)")
# Fused multiply-adds would make complex products differ between instruction sets.
target_compile_options(typeflat_copy PRIVATE -ffp-contract=off)
