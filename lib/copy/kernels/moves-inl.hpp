// Ways to move one run. Included once for each Highway target.
#if defined(TYPEFLAT_MOVES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TYPEFLAT_MOVES_INL
#undef TYPEFLAT_MOVES_INL
#else
#define TYPEFLAT_MOVES_INL
#endif

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {

/// Leaves bytes in their order.
struct Plain {
  static constexpr bool swaps = false;
  explicit Plain(int /*word*/) {}
  template <int Width, class Vector>
  [[nodiscard]] HWY_INLINE Vector apply(Vector bytes) const {
    return bytes;
  }
};

/// Reverses each word of 2 to 16 bytes.
struct Swapped {
  static constexpr bool swaps = true;
  explicit Swapped(int word) : flip(static_cast<std::uint8_t>(word - 1)) {}
#if TYPEFLAT_VECTORS
  template <int Width>
  [[nodiscard]] HWY_INLINE Bytes<Width> apply(Bytes<Width> bytes) const {
    alignas(64) static constexpr auto in_order = [] {
      std::array<std::uint8_t, 64> indices{};
      for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = i % 16;
      return indices;
    }();
    return hn::TableLookupBytes(bytes, hn::Xor(load<Width>(in_order.data()), hn::Set(Tag<Width>(), flip)));
  }
#endif
  std::uint8_t flip;
};

template <int Size, class Order>
HWY_INLINE void move_exactly(std::byte* to, const std::byte* from, Order order) {
  if constexpr (!Order::swaps && (Size < 16 || shuffle_width == 0)) {
    std::memcpy(to, from, Size);
  } else {
#if TYPEFLAT_VECTORS
    constexpr int width = std::min(Size, vector_width);
    for (int i = 0; i < Size; i += width)
      store<width>(order.template apply<width>(load<width>(from + i)), to + i);
#else
    for (int i = 0; i < Size; ++i) to[i] = from[i ^ order.flip];
#endif
  }
}

/// A run of `Head` bytes, or of up to `Head + Tail` bytes as two moves that may overlap.
template <int Head, int Tail = 0>
struct ShortRun {
  static constexpr bool is_short = Head + Tail <= 64;
  template <class Order>
  static HWY_INLINE void move(std::byte* to, const std::byte* from, int64_t length, Order order) {
    move_exactly<Head>(to, from, order);
    if constexpr (Tail > 0) move_exactly<Tail>(to + length - Tail, from + length - Tail, order);
  }
};

/// A run of at least one vector.
struct LongRun {
  static constexpr bool is_short = false;
  template <class Order>
  static HWY_INLINE void move(std::byte* to, const std::byte* from, int64_t length, Order order) {
    constexpr int width = std::max(vector_width, 32);
    move_exactly<width>(to, from, order);
    // Aligned stores are faster, but words must stay whole to be swapped.
    int64_t done =
        width - (Order::swaps ? 0 : static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(to) % width));
    for (; done < length - width; done += width) move_exactly<width>(to + done, from + done, order);
    move_exactly<width>(to + length - width, from + length - width, order);
  }
};

#if TYPEFLAT_MASKS
/// A run of up to `Width` bytes.
template <int Width>
struct MaskedRun {
  static constexpr bool is_short = true;
  template <class Order>
  static HWY_INLINE void move(std::byte* to, const std::byte* from, int64_t length, Order order) {
    const std::uint64_t mask = low_bits(length);
    store_masked<Width>(order.template apply<Width>(load_masked<Width>(mask, from)), mask, to);
  }
};

/// A run between `Head` and `Head + Tail` bytes long.
template <int Head, int Tail>
using OddRun = MaskedRun<std::max(2 * Head, 16)>;
#else
template <int Head, int Tail>
using OddRun = ShortRun<Head, Tail>;
#endif

/// The length from which `memcpy` beats an inline loop.
constexpr int64_t memcpy_length = vector_width == 64 ? 4096 : 1024;

/// A run of any length, by plain moves.
struct BranchingRun {
  static constexpr bool is_short = false;
  template <class Order>
  static HWY_INLINE void move(std::byte* to, const std::byte* from, int64_t length, Order order) {
    if (length > 64) {
      if (Order::swaps || length < memcpy_length) return LongRun::move(to, from, length, order);
      std::memcpy(to, from, as_size(length));
    } else if (length >= 16) {
      if (length > 32) return ShortRun<32, 32>::move(to, from, length, order);
      ShortRun<16, 16>::move(to, from, length, order);
    } else if (length >= 4) {
      if (length >= 8) return ShortRun<8, 8>::move(to, from, length, order);
      ShortRun<4, 4>::move(to, from, length, order);
    } else if (length >= 2) {
      ShortRun<2, 2>::move(to, from, length, order);
    } else if (length == 1) {
      *to = *from;
    }
  }
};

/// A run of any length, with no branch on lengths up to `Width` where the target has masks.
template <int Width>
struct AnyRun {
  static constexpr bool is_short = false;
  template <class Order>
  static HWY_INLINE void move(std::byte* to, const std::byte* from, int64_t length, Order order) {
#if TYPEFLAT_MASKS
    if (HWY_LIKELY(length <= Width)) return MaskedRun<Width>::move(to, from, length, order);
#endif
    BranchingRun::move(to, from, length, order);
  }
};

template <Direction Dir, class Run, class Order>
HWY_INLINE void transfer(std::byte* memory, std::byte* packed, int64_t length, Order order) {
  Run::move(Dir == Pack ? packed : memory, Dir == Pack ? memory : packed, length, order);
}

template <template <Direction, class, class> class Loop, class Run, class Order>
constexpr Kernels both_ways = {Loop<Pack, Run, Order>::run, Loop<Unpack, Run, Order>::run};

/// `Loop` with the best move for runs of `length`.
template <template <Direction, class, class> class Loop>
Kernels for_length(int64_t length, bool swap) {
  if (swap) {
    if (length == 2) return both_ways<Loop, ShortRun<2>, Swapped>;
    if (length == 4) return both_ways<Loop, ShortRun<4>, Swapped>;
    if (length == 8) return both_ways<Loop, ShortRun<8>, Swapped>;
    return length <= 32 ? both_ways<Loop, AnyRun<32>, Swapped> : both_ways<Loop, AnyRun<64>, Swapped>;
  }
  constexpr auto by_length = std::to_array<std::pair<int64_t, Kernels>>({
      {1, both_ways<Loop, ShortRun<1>, Plain>},        {2, both_ways<Loop, ShortRun<2>, Plain>},
      {3, both_ways<Loop, OddRun<2, 1>, Plain>},       {4, both_ways<Loop, ShortRun<4>, Plain>},
      {7, both_ways<Loop, OddRun<4, 4>, Plain>},       {8, both_ways<Loop, ShortRun<8>, Plain>},
      {12, both_ways<Loop, OddRun<8, 4>, Plain>},      {15, both_ways<Loop, OddRun<8, 8>, Plain>},
      {16, both_ways<Loop, ShortRun<16>, Plain>},      {24, both_ways<Loop, OddRun<16, 8>, Plain>},
      {31, both_ways<Loop, OddRun<16, 16>, Plain>},    {32, both_ways<Loop, ShortRun<32>, Plain>},
      {40, both_ways<Loop, ShortRun<32, 8>, Plain>},   {48, both_ways<Loop, ShortRun<32, 16>, Plain>},
      {64, both_ways<Loop, ShortRun<32, 32>, Plain>},  {96, both_ways<Loop, ShortRun<64, 32>, Plain>},
      {128, both_ways<Loop, ShortRun<64, 64>, Plain>}, {memcpy_length - 1, both_ways<Loop, LongRun, Plain>},
      {INT64_MAX, both_ways<Loop, AnyRun<64>, Plain>},
  });
  return std::ranges::lower_bound(by_length, length, {}, &std::pair<int64_t, Kernels>::first)->second;
}

}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
