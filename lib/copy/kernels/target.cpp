#include <cstdlib>

#include "kernels/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/target.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {
Target describe_target() { return {target_name, shuffle_width, TYPEFLAT_MASKS != 0}; }
}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat {
namespace detail {
namespace {

HWY_EXPORT(describe_target);

void hold_to(std::string_view name) {
  const auto targets = std::to_array<std::pair<std::string_view, int64_t>>({{"avx512vbmi", HWY_AVX3_DL},
                                                                            {"avx512", HWY_AVX3},
                                                                            {"avx2", HWY_AVX2},
                                                                            {"neon", HWY_NEON},
                                                                            {"portable", HWY_EMU128}});
  const auto* const found = std::ranges::find(targets, name, &std::pair<std::string_view, int64_t>::first);
  if (found == targets.end()) {
    fail(ErrorClass::Arg, "TYPEFLAT_SIMD is \"", name, "\", not avx512vbmi, avx512, avx2, neon or portable");
  }
  hwy::DisableTargets(found->second - 1);  // Better targets have lower bits.
}

}  // namespace

const Target& target() {
  static const Target chosen = [] {
    const char* const limit = std::getenv("TYPEFLAT_SIMD");  // NOLINT(concurrency-mt-unsafe)
    if (limit != nullptr && *limit != '\0') hold_to(limit);
    return HWY_DYNAMIC_DISPATCH(describe_target)();
  }();
  return chosen;
}

}  // namespace detail

std::string_view simd_target() { return detail::target().name; }

}  // namespace typeflat
#endif
