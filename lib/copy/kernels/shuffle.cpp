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
/// The bytes that the first few periods of a group select.
template <int Vectors>
struct Masks {
  std::array<std::uint64_t, Vectors> memory;
  std::uint64_t packed;

  HWY_INLINE Masks(const Step& step, int64_t periods) : packed(low_bits(periods * step.unit_size)) {
    const ShuffleTable& table = *step.shuffle;
    const auto size = hn::Set(Tag<width>(), static_cast<std::uint8_t>(periods * step.unit_size));
    for (std::size_t k = 0; k < Vectors; ++k) {
      memory[k] = table.selected[k] & hn::Lt(load<width>(&table.packed_byte[k * width]), size).raw;
    }
  }
};

template <Direction Dir, int Vectors>
void shuffle(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count, int64_t rows, int64_t row_stride) {
  const ShuffleTable& table = *step.shuffle;
  std::array<Bytes<width>, Vectors> indices;
  for (std::size_t k = 0; k < Vectors; ++k) {
    indices[k] = load<width>(Dir == Pack ? table.window_byte.data() : &table.packed_byte[k * width]);
  }
  const auto move_group = [&](std::byte* window, const Masks<Vectors>& masks) HWY_ATTR {
    if constexpr (Dir == Pack) {
      const auto vector_at = [&](int k) HWY_ATTR { return load_masked<width>(masks.memory[as_size(k)], window + (k * width)); };
      store_masked<width>(select_bytes<Vectors>(vector_at, indices[0]), masks.packed, packed);
    } else {
      const auto bytes = load_masked<width>(masks.packed, packed);
      for (std::size_t k = 0; k < Vectors; ++k) {
        store_masked<width>(select_bytes<1>([&](int) HWY_ATTR { return bytes; }, indices[k]), masks.memory[k], window + (k * width));
      }
    }
  };
  const int64_t groups = count / table.periods;
  const int64_t rest = count % table.periods;
  const int64_t group_stride = table.periods * step.stride;
  const int64_t group_size = table.periods * step.unit_size;
  const int64_t rest_size = rest * step.unit_size;
  const Masks<Vectors> whole(step, table.periods);
  const Masks<Vectors> last(step, rest);
  memory += (first * step.stride) + table.window_offset;
  for (; rows > 0; --rows, memory += row_stride) {
    std::byte* window = memory;
    for (int64_t group = 0; group < groups; ++group, window += group_stride, packed += group_size) move_group(window, whole);
    if (rest != 0) move_group(window, last);
    packed += rest_size;
  }
}

template <int Vectors>
constexpr Kernels shuffles = {shuffle<Pack, Vectors>, shuffle<Unpack, Vectors>};

#elif TYPEFLAT_VECTORS
/// Without masks, whole vectors are moved only while they stay inside the row, and never into memory.
template <int Vectors>
void shuffle(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count, int64_t rows, int64_t row_stride) {
  const ShuffleTable& table = *step.shuffle;
  const auto indices = load<width>(table.window_byte.data());
  const int64_t periods = table.periods;
  const int64_t reserve = table.reserve;
  const int64_t unit_size = step.unit_size;
  const int64_t group_stride = periods * step.stride;
  memory += (first * step.stride) + table.window_offset;
  for (; rows > 0; --rows, memory += row_stride) {
    const std::byte* window = memory;
    int64_t left = count;
#pragma GCC unroll 2
    for (; left >= reserve; left -= periods, window += group_stride, packed += periods * unit_size) {
      store<width>(select_bytes<Vectors>([&](int k) HWY_ATTR { return load<width>(window + (k * width)); }, indices), packed);
    }
    for (; left > 0; left -= periods, window += group_stride) {
      for (const std::uint8_t index : std::span(table.window_byte.data(), as_size(std::min(left, periods) * unit_size))) {
        *packed++ = window[index];
      }
    }
  }
}

template <int Vectors>
constexpr Kernels shuffles = {shuffle<Vectors>, nullptr};

#else
template <int Vectors>
constexpr Kernels shuffles{};
#endif

Kernels choose_shuffle(int vectors) { return std::array{shuffles<1>, shuffles<2>, shuffles<3>, shuffles<4>}[as_size(vectors - 1)]; }

#if TYPEFLAT_PERMUTES
template <Direction Dir>
void windows(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count, int64_t rows, int64_t row_stride) {
  const std::int32_t* const offsets = step.offsets + first;
  const std::uint64_t* const masks = step.masks.data() + first;
  for (; rows > 0; --rows, memory += row_stride) {
    for (int64_t i = 0; i < count; ++i) {
      const std::uint64_t mask = masks[i];
      const int64_t size = __builtin_popcountll(mask);
      if constexpr (Dir == Pack) {
        store_masked<64>(compress(load_masked<64>(mask, memory + offsets[i]), mask), low_bits(size), packed);
      } else {
        store_masked<64>(expand(load_masked<64>(low_bits(size), packed), mask), mask, memory + offsets[i]);
      }
      packed += size;
    }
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
