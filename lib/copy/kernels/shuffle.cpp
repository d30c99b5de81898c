#include "kernels/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/shuffle.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

#if TYPEFLAT_VECTORS
constexpr int64_t width = shuffle_width;
#endif

#if TYPEFLAT_MASKS
/// Moves groups through windows that start `early` bytes before the table's.
template <Direction Dir, std::size_t Vectors>
class Shuffler {
 public:
  HWY_INLINE Shuffler(const ShuffleStep& step, int64_t early)
      : step_(step), start_(step.window_offset - early) {
    to_packed_ = hn::Add(load<width>(step.window_byte.data()),
                         hn::Set(Tag<width>(), static_cast<std::uint8_t>(early)));
    for (std::size_t k = 0; k < Vectors; ++k)
      to_window_[k] = load<width>(&step.packed_byte[ShuffleStep::max_width + (k * width) - as_size(early)]);
  }

  /// `count` periods and `tail` more bytes in each row.
  HWY_INLINE void run(std::byte* memory, std::byte* packed, int64_t count, int64_t tail, int64_t rows,
                      int64_t row_stride) const {
    const int64_t periods = step_.periods;
    const int64_t groups = count / periods;
    const int64_t group_stride = periods * step_.stride;
    const int64_t group_size = periods * step_.unit_size;
    const int64_t rest = (count % periods * step_.unit_size) + tail;
    const Masks whole = masks_for(group_size);
    const Masks last = masks_for(rest);
    for (memory += start_; rows > 0; --rows, memory += row_stride, packed += rest) {
      std::byte* window = memory;
      for (int64_t group = 0; group < groups; ++group, window += group_stride, packed += group_size)
        move(window, packed, whole);
      if (rest != 0) move(window, packed, last);
    }
  }

 private:
  struct Masks {
    std::uint64_t packed;
    std::array<std::uint64_t, Vectors> window;
  };

  /// Selects the first `size` packed bytes of a group.
  [[nodiscard]] HWY_INLINE Masks masks_for(int64_t size) const {
    Masks masks{low_bits(size), {}};
    for (std::size_t k = 0; k < Vectors; ++k)
      masks.window[k] = hn::Lt(to_window_[k], hn::Set(Tag<width>(), static_cast<std::uint8_t>(size))).raw;
    return masks;
  }

  HWY_INLINE void move(std::byte* window, std::byte* packed, const Masks& masks) const {
    if constexpr (Dir == Pack) {
      const auto vector_at = [&](int k) HWY_ATTR {
        return load_masked<width>(masks.window[as_size(k)], window + (k * width));
      };
      store_masked<width>(select_bytes<Vectors>(vector_at, to_packed_), masks.packed, packed);
    } else {
      const auto bytes = load_masked<width>(masks.packed, packed);
      for (std::size_t k = 0; k < Vectors; ++k) {
        store_masked<width>(select_bytes<1>([&](int) HWY_ATTR { return bytes; }, to_window_[k]),
                            masks.window[k], window + (k * width));
      }
    }
  }

  const ShuffleStep& step_;
  int64_t start_;
  Bytes<width> to_packed_;
  std::array<Bytes<width>, Vectors> to_window_;
};

/// Moves a few periods first, if the windows of the rest can then start on vector boundaries.
template <Direction Dir, std::size_t Vectors>
HWY_NOINLINE void shuffle_aligned(const ShuffleStep& step, std::byte* memory, std::byte* packed,
                                  int64_t count, int64_t tail) {
  const auto skew_after = [&](int64_t periods) {
    return static_cast<int64_t>(
        reinterpret_cast<std::uintptr_t>(memory + step.window_offset + (periods * step.stride)) % width);
  };
  int64_t head = 0;
  while (head < step.periods && skew_after(head) > step.slack) ++head;
  Shuffler<Dir, Vectors>(step, 0).run(memory, packed, head, 0, 1, 0);
  Shuffler<Dir, Vectors>(step, head < step.periods ? skew_after(head) : 0)
      .run(memory + (head * step.stride), packed + (head * step.unit_size), count - head, tail, 1, 0);
}

template <Direction Dir, std::size_t Vectors>
void shuffle(const Step& base, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
             int64_t rows, int64_t row_stride) {
  const auto& step = as<ShuffleStep>(base);
  const int64_t tail = step.reaches_tail(first, count) ? step.tail : 0;
  count -= tail != 0 ? 1 : 0;
  memory += first * step.stride;
  if (count < 64 * step.periods || step.slack < 0) {
    return Shuffler<Dir, Vectors>(step, 0).run(memory, packed, count, tail, rows, row_stride);
  }
  for (; rows > 0; --rows, memory += row_stride, packed += step.size)
    shuffle_aligned<Dir, Vectors>(step, memory, packed, count, tail);
}

template <std::size_t Vectors>
constexpr Kernels shuffles = {shuffle<Pack, Vectors>, shuffle<Unpack, Vectors>};

#elif TYPEFLAT_VECTORS
/// Without masks, whole vectors are moved only while they stay inside the row, and never into memory.
template <int Vectors>
void shuffle(const Step& base, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
             int64_t rows, int64_t row_stride) {
  const auto& step = as<ShuffleStep>(base);
  const auto indices = load<width>(step.window_byte.data());
  const int64_t periods = step.periods;
  const int64_t last_start = count - step.reserve - (step.reaches_tail(first, count) ? 1 : 0);
  const int64_t group_size = periods * step.unit_size;
  const int64_t group_stride = periods * step.stride;
  int64_t done = 0;
  for (int64_t row = 0; row < rows; ++row) {
    const std::byte* window = memory + (row * row_stride) + (first * step.stride) + step.window_offset;
    std::byte* next = packed + (row * step.size);
    const auto vector_at = [&](int k) HWY_ATTR { return load<width>(window + (k * width)); };
#pragma GCC unroll 2
    for (done = 0; done <= last_start; done += periods, window += group_stride, next += group_size)
      store<width>(select_bytes<Vectors>(vector_at, indices), next);
  }
  if (done == count) return;
  step.plain->kernels[Pack](*step.plain, memory, packed + (done * step.unit_size), first + done, count - done,
                            rows, row_stride);
}

template <int Vectors>
constexpr Kernels shuffles = {shuffle<Vectors>, nullptr};

#else
template <int Vectors>
constexpr Kernels shuffles{};
#endif

Kernels choose_shuffle(int vectors) {
  return std::array{shuffles<1>, shuffles<2>, shuffles<3>, shuffles<4>}[as_size(vectors - 1)];
}

#if TYPEFLAT_PERMUTES
template <Direction Dir>
HWY_INLINE void move_window(std::byte* window, std::byte*& packed, std::uint64_t mask) {
  const int64_t size = __builtin_popcountll(mask);
  if constexpr (Dir == Pack) {
    store_masked<64>(compress(load_masked<64>(mask, window), mask), low_bits(size), packed);
  } else {
    store_masked<64>(expand(load_masked<64>(low_bits(size), packed), mask), mask, window);
  }
  packed += size;
}

template <Direction Dir>
HWY_FLATTEN void windows(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                         int64_t rows, int64_t row_stride) {
  const std::uint64_t* const masks = as<WindowStep>(step).masks.data() + first;
  for (memory += first * width; rows > 0; --rows, memory += row_stride) {
    // Shifting the masks makes each window one cache line.
    const auto skew = static_cast<int>(reinterpret_cast<std::uintptr_t>(memory) % width);
    std::uint64_t carry = 0;
    in_batches<4>(
        count, [&](int64_t i) { return masks[i]; },
        [&](int64_t i, std::uint64_t mask) HWY_ATTR {
          move_window<Dir>(memory + (i * width) - skew, packed, (mask << skew) | carry);
          carry = mask >> 1 >> (63 - skew);
        });
    if (carry != 0) move_window<Dir>(memory + (count * width) - skew, packed, carry);
  }
}

Kernels choose_windows() { return {windows<Pack>, windows<Unpack>}; }
#else
Kernels choose_windows() { return {}; }
#endif

}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat::detail {

HWY_EXPORT(choose_shuffle);
HWY_EXPORT(choose_windows);

Kernels shuffle_kernels(int vectors) { return HWY_DYNAMIC_DISPATCH(choose_shuffle)(vectors); }
Kernels window_kernels() { return HWY_DYNAMIC_DISPATCH(choose_windows)(); }

}  // namespace typeflat::detail
#endif
