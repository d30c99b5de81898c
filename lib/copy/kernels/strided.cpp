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
  static void run(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                  int64_t rows, int64_t row_stride) {
    const Order order(as<RunStep>(step).swap);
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

/// Reaches four evenly spaced places at a time through the processor's addressing modes alone.
template <int64_t FixedStride = 0>
class Places {
 public:
  HWY_INLINE Places(std::byte* start, int64_t stride)
      : next_(start), stride_(stride), triple_(FixedStride == 0 ? opaque(3 * stride) : 0) {}
  HWY_INLINE std::byte* operator[](int64_t i) const {
    if constexpr (FixedStride != 0) return next_ + (i * FixedStride);
    return next_ + (i == 3 ? triple_ : i * stride_);
  }
  HWY_INLINE void skip(int64_t count) {
    next_ = opaque(next_ + (count * (FixedStride != 0 ? FixedStride : stride_)));
  }

 private:
  std::byte* next_;
  int64_t stride_;
  int64_t triple_;
};

/// The length of a Run that is one word, or else 0.
template <class Run>
constexpr int word_size = 0;
template <int Size>
constexpr int word_size<ShortRun<Size>> = Size <= 16 ? Size : 0;

template <Direction Dir, class Run, class Order>
struct Strided {
  HWY_FLATTEN static void run(const Step& base, std::byte* memory, std::byte* packed, int64_t first,
                              int64_t count, int64_t rows, int64_t row_stride) {
    const auto& step = as<StridedStep>(base);
    memory += first * step.stride;
    if (word_size<Run> != 0 && word_size<Run> == step.unit_size)
      return run_rows<word_size<Run>>(step, memory, packed, count, rows, row_stride);
    run_rows<0>(step, memory, packed, count, rows, row_stride);
  }

  /// `Word` is the length of runs that are packed side by side, or 0.
  template <int Word>
  static HWY_INLINE void run_rows(const StridedStep& step, std::byte* memory, std::byte* packed,
                                  int64_t count, int64_t rows, int64_t row_stride) {
    // Stores are scarcer than loads, so words go two at a time.
    constexpr bool pairs = TYPEFLAT_VECTORS && Dir == Pack && !Order::swaps && (Word == 4 || Word == 8);
    const Order order(step.swap);
    const int64_t stride = step.stride;
    const int64_t length = step.length;
    const int64_t unit_size = step.unit_size;
    const int64_t size = step.size;
    for (; rows > 0; --rows, memory += row_stride, packed += size) {
      Places<> in_memory(memory, stride);
      Places<Word> in_packed(packed, unit_size);
      const auto move = [&](int64_t runs) HWY_ATTR {
#pragma GCC unroll 4
        for (int64_t i = 0; i < runs; ++i) {
          if (!pairs || runs == 1) {
            transfer<Dir, Run>(in_memory[i], in_packed[i], length, order);
          } else if (i % 2 == 0) {
            pack_pair<Word == 4 ? 4 : 8>(in_packed[i], in_memory[i], in_memory[i + 1]);
          }
        }
        in_memory.skip(runs);
        in_packed.skip(runs);
      };
      int64_t left = count;
      if constexpr (Run::is_short) {
        constexpr int64_t unrolled = word_size<Run> != 0 ? 8 : 4;
        for (; left >= unrolled; left -= unrolled) {
          move(4);
          if (unrolled == 8) move(4);
        }
        if (unrolled == 8 && (count & 4) != 0) move(4);
        if ((count & 2) != 0) move(2);
        if ((count & 1) != 0) move(1);
      } else {
        for (; left > 0; --left) move(1);
      }
    }
  }
};

struct LibraryRun {
  static HWY_INLINE void move(std::byte* to, const std::byte* from, int64_t length, Plain /*order*/) {
    std::memcpy(to, from, as_size(length));
  }
};

/// A run of at least 8 bytes, whose many narrow stores keep the next run's miss from starting early.
struct WordsRun {
  static HWY_INLINE void move(std::byte* to, const std::byte* from, int64_t length, Plain order) {
    for (int64_t done = 0; done < length - 8; done = opaque(done + 8))
      move_exactly<8>(to + done, from + done, order);
    move_exactly<8>(to + length - 8, from + length - 8, order);
  }
};

template <Direction Dir, class Run, class Order>
struct Paced {
  HWY_FLATTEN static void run(const Step& base, std::byte* memory, std::byte* packed, int64_t first,
                              int64_t count, int64_t rows, int64_t row_stride) {
    const auto& step = as<PacedStep>(base);
    const int64_t stride = step.stride;
    const int64_t length = step.length;
    const auto [pause, in_flight] = step.pace;
    for (memory += first * stride; rows > 0; --rows, memory += row_stride, packed += step.size) {
      std::byte* in_memory = memory;
      std::byte* in_packed = packed;
      const auto move = [&]() HWY_ATTR {
        transfer<Dir, Run>(in_memory, in_packed, length, Order(1));
        in_memory += stride;
        in_packed += length;
      };
      if (in_flight != 0) {
        for (int64_t left = count; left > 0; left -= in_flight) {
          const auto byte = std::to_integer<int64_t>(*in_memory);
          for (int64_t i = std::min<int64_t>(left, in_flight); i > 0; --i) move();
          in_memory += opaque(byte) >> 8;  // Adds 0, but only once that line has arrived.
        }
      } else if (pause != 0) {
        for (int64_t left = count; left > 0; --left) {
          move();
          for (int i = pause; i > 0; --i) asm volatile(".rept 8\nnop\n.endr");
        }
      } else {
        for (int64_t left = count; left > 0; --left) move();
      }
    }
  }
};

Kernels choose_paced(int64_t length) {
  constexpr int64_t longest_words = 128;
  if (length == 4) return both_ways<Paced, ShortRun<4>, Plain>;
  if (length == 8) return both_ways<Paced, ShortRun<8>, Plain>;
  if (length == 16) return both_ways<Paced, ShortRun<8, 8>, Plain>;
  if (length < 16) return both_ways<Paced, BranchingRun, Plain>;
  return length <= longest_words ? both_ways<Paced, WordsRun, Plain> : both_ways<Paced, LibraryRun, Plain>;
}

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
HWY_EXPORT(choose_paced);

Kernels paced_kernels(int64_t length) { return HWY_DYNAMIC_DISPATCH(choose_paced)(length); }
Kernels contiguous_kernels(bool swap) { return HWY_DYNAMIC_DISPATCH(choose_contiguous)(swap); }
Kernels strided_kernels(int64_t length, bool swap) {
  return HWY_DYNAMIC_DISPATCH(choose_strided)(length, swap);
}

}  // namespace typeflat::detail
#endif
