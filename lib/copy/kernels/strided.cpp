#include "kernels/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/strided.cpp"
#include <hwy/foreach_target.h>

#include "kernels/moves-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

template <Direction Dir, class Run, class Order>
struct Contiguous {
  static void run(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count, int64_t rows, int64_t row_stride) {
    const Order order(step.swap);
    for (int64_t row = 0; row < rows; ++row) {
      transfer<Dir, Run>(memory + first + (row * row_stride), packed + (row * count), count, order);
    }
  }
};

template <Direction Dir, class Run, class Order>
struct Strided {
  static void run(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count, int64_t rows, int64_t row_stride) {
    const Order order(step.swap);
    const int64_t stride = step.stride;
    const int64_t length = step.length;
    const int64_t unit_size = step.unit_size;
    memory += first * stride;
    for (; rows > 0; --rows, memory += row_stride) {
      std::byte* at = memory;
      int64_t left = count;
      for (; left >= Run::unroll; left -= Run::unroll) {
        for (int i = 0; i < Run::unroll; ++i) transfer<Dir, Run>(at + (i * stride), packed + (i * unit_size), length, order);
        at += Run::unroll * stride;
        packed += Run::unroll * unit_size;
      }
      for (; left > 0; --left, at += stride, packed += unit_size) transfer<Dir, Run>(at, packed, length, order);
    }
  }
};

Kernels choose_contiguous(bool swap) {
  return swap ? both_ways<Contiguous, AnyRun<64>, Swapped> : both_ways<Contiguous, AnyRun<64>, Plain>;
}

Kernels choose_strided(int64_t length, bool swap) { return for_length<Strided>(length, swap); }

}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat::detail {

HWY_EXPORT(choose_contiguous);
HWY_EXPORT(choose_strided);

Kernels contiguous_kernels(bool swap) { return HWY_DYNAMIC_DISPATCH(choose_contiguous)(swap); }
Kernels strided_kernels(int64_t length, bool swap) { return HWY_DYNAMIC_DISPATCH(choose_strided)(length, swap); }

}  // namespace typeflat::detail
#endif
