#include "kernels/kernels.hpp"
#include "loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/strided.cpp"
#include <hwy/foreach_target.h>

#include "kernels/moves-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

template <Direction Dir, class Run, class Order>
struct Contiguous {
  static void run(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                  int64_t rows, int64_t row_stride) {
    const Order order(step.swap);
    for (int64_t row = 0; row < rows; ++row) {
      transfer<Dir, Run>(memory + first + (row * row_stride), packed + (row * count), count, order);
    }
  }
};

template <int Size>
HWY_INLINE void pack_pair([[maybe_unused]] std::byte* to, [[maybe_unused]] const std::byte* first,
                          [[maybe_unused]] const std::byte* second) {
#if TYPEFLAT_VECTORS
  store<2 * Size>(hn::Combine(Tag<2 * Size>(), load<Size>(second), load<Size>(first)), to);
#endif
}

template <Direction Dir, class Run, class Order>
struct Strided {
  /// Stores are scarcer than loads, so words that are packed side by side go two at a time.
  static constexpr bool can_pair = TYPEFLAT_VECTORS && Dir == Pack && !Order::swaps &&
                                   (std::is_same_v<Run, ShortRun<4>> || std::is_same_v<Run, ShortRun<8>>);

  HWY_FLATTEN static void run(const Step& step, std::byte* memory, std::byte* packed, int64_t first,
                              int64_t count, int64_t rows, int64_t row_stride) {
    memory += first * step.stride;
    if (can_pair && step.unit_size == step.length)
      return run_rows<can_pair>(step, memory, packed, count, rows, row_stride);
    run_rows<false>(step, memory, packed, count, rows, row_stride);
  }

  template <bool Pairs>
  static HWY_INLINE void run_rows(const Step& step, std::byte* memory, std::byte* packed, int64_t count,
                                  int64_t rows, int64_t row_stride) {
    const Order order(step.swap);
    const int64_t stride = step.stride;
    const int64_t length = step.length;
    const int64_t unit_size = step.unit_size;
    const int64_t size = step.size;
    for (; rows > 0; --rows, memory += row_stride, packed += size) {
      std::byte* in_memory = memory;
      std::byte* in_packed = packed;
      const auto move = [&](int64_t runs) HWY_ATTR {
        if (Pairs && runs == 2) {
          pack_pair<std::is_same_v<Run, ShortRun<4>> ? 4 : 8>(in_packed, in_memory, in_memory + stride);
        } else {
          for (int64_t i = 0; i < runs; ++i)
            transfer<Dir, Run>(in_memory + (i * stride), in_packed + (i * unit_size), length, order);
        }
        in_memory += runs * stride;
        in_packed += runs * unit_size;
        // Stops the compiler from precomputing multiples of the strides, which it would spill.
        asm("" : "+r"(in_memory), "+r"(in_packed));
      };
      int64_t left = count;
      if constexpr (Run::is_short) {
        for (; left >= 4; left -= 4) {
          move(2);
          move(2);
        }
        if ((count & 2) != 0) move(2);
        if ((count & 1) != 0) move(1);
      } else {
        for (; left > 0; --left) move(1);
      }
    }
  }
};

/// Beyond the caches, narrow stores in strictly rising order are up to twice as fast as aligned wide ones.
void pack_far_runs(const Step& step, std::byte* memory, std::byte* packed, int64_t /*first*/, int64_t count,
                   int64_t rows, int64_t row_stride) {
  constexpr int width = 16;
  const int64_t length = step.length;
  const int64_t from_ahead = prefetch_distance(length, step.stride);
  const int64_t to_ahead = prefetch_distance(length, step.unit_size);
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    for (int64_t i = 0; i < count; ++i) {
      const std::byte* const from = memory + (i * step.stride);
      std::byte* const to = packed + (i * step.unit_size);
      int64_t done = 0;
      for (; done < length - 64; done += 64) {
        __builtin_prefetch(from + done + from_ahead);
        __builtin_prefetch(to + done + to_ahead);
        for (int j = 0; j < 64; j += width) move_exactly<width>(to + done + j, from + done + j, Plain(1));
      }
      for (; done < length - width; done += width) move_exactly<width>(to + done, from + done, Plain(1));
      move_exactly<width>(to + length - width, from + length - width, Plain(1));
    }
  }
}

Kernel choose_far() { return pack_far_runs; }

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
HWY_EXPORT(choose_far);

Kernel far_runs_kernel() { return HWY_DYNAMIC_DISPATCH(choose_far)(); }

Kernels contiguous_kernels(bool swap) { return HWY_DYNAMIC_DISPATCH(choose_contiguous)(swap); }
Kernels strided_kernels(int64_t length, bool swap) {
  return HWY_DYNAMIC_DISPATCH(choose_strided)(length, swap);
}

}  // namespace typeflat::detail
#endif
