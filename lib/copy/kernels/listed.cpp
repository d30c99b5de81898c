#include "kernels/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/listed.cpp"
#include <hwy/foreach_target.h>

#include "kernels/moves-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

template <Direction Dir, class Run, class Order>
struct Listed {
  HWY_FLATTEN static void run(const Step& base, std::byte* memory, std::byte* packed, int64_t first,
                              int64_t count, int64_t rows, int64_t row_stride) {
    const auto& step = as<ListedStep>(base);
    const Order order(step.swap);
    const int64_t length = step.length;
    const int64_t unit_size = step.unit_size;
    const std::int32_t* const offsets = step.offsets + first;
    for (; rows > 0; --rows, memory += row_stride) {
      in_batches<Run::is_short ? 8 : 1>(
          count, [&](int64_t i) { return int64_t{offsets[i]}; },
          [&](int64_t, int64_t offset) HWY_ATTR {
            transfer<Dir, Run>(memory + offset, packed, length, order);
            packed += unit_size;
          });
    }
  }
};

Kernels choose_listed(int64_t length, bool swap) { return for_length<Listed>(length, swap); }

}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat::detail {

HWY_EXPORT(choose_listed);

Kernels listed_kernels(int64_t length, bool swap) {
  return HWY_DYNAMIC_DISPATCH(choose_listed)(length, swap);
}

}  // namespace typeflat::detail
#endif
