#include "kernels/kernels.hpp"
#include "kernels/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/transpose.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

// Transposes a panel through registers. Both directions are the same job: item j of line i on one side is
// item i of line j on the other. The last tile each way overlaps the one before, so there are no edges.
HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

#if TYPEFLAT_VECTORS
/// `count` lines, `pitch` apart.
struct EvenLines {
  std::byte* start;
  int64_t count;
  int64_t pitch;

  /// Steps from byte `offset` of `line` through the later lines, in a way that needs few registers.
  [[nodiscard]] HWY_INLINE auto from(int64_t line, int64_t offset) const {
    return [next = start + (line * pitch) + offset, step = pitch]() mutable {
      const auto now = opaque(next);
      next = now + step;
      return now;
    };
  }
};

struct ListedLines {
  std::byte* start;
  int64_t count;
  const int64_t* offsets;

  [[nodiscard]] HWY_INLINE auto from(int64_t line, int64_t offset) const {
    return [base = start + offset, next = offsets + line]() mutable { return base + *next++; };
  }
};

/// Items [first_item, to.count) of lines [first_line, from.count), one at a time.
template <int Size, class From, class To>
HWY_NOINLINE void move_items(const From& from_lines, const To& to_lines, int64_t first_line,
                             int64_t first_item) {
  const From from = from_lines;
  const To to = to_lines;
  for (int64_t item = first_item; item < to.count; ++item) {
    auto source = from.from(first_line, item * Size);
    std::byte* const line = to.from(item, 0)();
    for (int64_t i = first_line; i < from.count; ++i) std::memcpy(line + (i * Size), source(), Size);
  }
}

// std::array's constructor is not compiled for this target.
template <int Width, int Count>
using Vectors = Bytes<Width>[std::size_t{Count}];  // NOLINT(*-avoid-c-arrays)

/// Within each 16-byte lane, transposes `Count` vectors of `Count` items.
template <int Width, int Count>
HWY_INLINE void transpose_lanes(Bytes<Width>* tile) {
  if constexpr (Count > 1) {
    const hn::Repartition<hwy::UnsignedFromSize<16 / Count>, Tag<Width>> tag;
#pragma GCC unroll 4
    for (int round = 1; round < Count; round *= 2) {
      Vectors<Width, Count> zipped;
#pragma GCC unroll 8
      for (int i = 0; i < Count; i += 2) {
        const auto a = hn::BitCast(tag, tile[i / 2]);
        const auto b = hn::BitCast(tag, tile[(i + Count) / 2]);
        zipped[i] = hn::BitCast(Tag<Width>(), hn::InterleaveLower(tag, a, b));
        zipped[i + 1] = hn::BitCast(Tag<Width>(), hn::InterleaveUpper(tag, a, b));
      }
#pragma GCC unroll 16
      for (int i = 0; i < Count; ++i) tile[i] = zipped[i];
    }
  }
}

/// Transposes as many vectors as each has items: first within lanes, and then whole lanes.
template <int Size, int Width, class Source, class Destination>
HWY_INLINE void move_square(Source source, Destination destination) {
  constexpr int side = Width / Size;
  constexpr int in_lane = 16 / Size;
  constexpr int lanes = Width / 16;
  Vectors<Width, side> tile;
#pragma GCC unroll 16
  for (int i = 0; i < side; ++i) tile[i] = load<Width>(source());
#pragma GCC unroll 4
  for (int i = 0; i < side; i += in_lane) transpose_lanes<Width, in_lane>(tile + i);
  if constexpr (lanes > 1) {
#pragma GCC unroll 2
    for (int round = 1; round < lanes; round *= 2) {
      Vectors<Width, side> unzipped;
#pragma GCC unroll 8
      for (int i = 0; i < side / 2; ++i) {
        const int low = (i / in_lane * 2 * in_lane) + (i % in_lane);
        unzipped[i] = unzip_lanes<Width, false>(tile[low], tile[low + in_lane]);
        unzipped[i + (side / 2)] = unzip_lanes<Width, true>(tile[low], tile[low + in_lane]);
      }
#pragma GCC unroll 16
      for (int i = 0; i < side; ++i) tile[i] = unzipped[i];
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < side; ++i) store<Width>(tile[i], destination());
}

template <int64_t Count, class Addresses>
HWY_INLINE void prefetch_each(Addresses addresses) {
#pragma GCC unroll 16
  for (int64_t i = 0; i < Count; ++i) prefetch_line<true>(addresses());
}

/// Takes the widest squares that fit, and fill at most 16 registers.
template <int Size, int Width = std::min(vector_width, 16 * Size), class From, class To>
HWY_NOINLINE HWY_FLATTEN void move_squares(const From& from_lines, const To& to_lines, bool prefetches) {
  const From from = from_lines;
  const To to = to_lines;
  constexpr int64_t side = Width / Size;
  if (from.count < side || to.count < side) {
    if constexpr (Width > 16) return move_squares<Size, Width / 2>(from_lines, to_lines, prefetches);
    return move_items<Size>(from_lines, to_lines, 0, 0);
  }
  for (int64_t next_item = 0; next_item < to.count; next_item += side) {
    const int64_t item = std::min(next_item, to.count - side);
    for (int64_t next_line = 0; next_line < from.count; next_line += side) {
      const int64_t line = std::min(next_line, from.count - side);
      if (prefetches) {
        // Each tile fetches its share of what the next sweeps down the source's lines need.
        if (next_item * Size % line_size == 0)
          prefetch_each<side>(from.from(line, (item * Size) + (2 * line_size) - 1));
        if (next_line * Size % line_size == 0 && item + (2 * side) <= to.count)
          prefetch_each<side>(to.from(item + side, line * Size));
      }
      move_square<Size, Width>(from.from(line, item * Size), to.from(item, line * Size));
    }
  }
}

/// Moves between many short lines, such as pixels, and a few planes, `Planes` of them at a time. The short
/// lines move in lanes of 16 bytes, each of which holds one or several, and the planes in whole vectors.
template <int Size, int Planes>
class Channels {
 public:
  HWY_INLINE Channels(const EvenLines& pixels, const EvenLines& planes)
      : pixels_(pixels),
        planes_(planes),
        taken_(std::min<int64_t>(planes.count, Planes)),
        whole_(pixels.count) {
    // A lane reaches past its last pixel, but never past the last of all.
    const int64_t beyond = 16 - (((in_lane - 1) * pixels.pitch) + (taken_ * Size));
    if (beyond > 0) whole_ -= divide_up(beyond, pixels.pitch);
  }

  HWY_FLATTEN void split() const {
    if (whole_ < tile_pixels) return move_items<Size>(pixels_, planes_, 0, 0);
    std::array<std::uint8_t, 16> order{};
    for (int i = 0; i < 16; ++i) order[as_size(i)] = static_cast<std::uint8_t>(place_of(i) % 16);
    const auto indices = hn::LoadDup128(Tag<width>(), order.data());
    const int64_t lane_pitch = Planes * in_lane * pixels_.pitch;
    for_each_tile([&](auto in_pixels, auto in_planes, int64_t repeated, int64_t taken) HWY_ATTR {
      Vectors<width, Planes> tile;
#pragma GCC unroll 16
      for (auto& vector : tile) {
        vector = load_lanes<width>(in_pixels(), lane_pitch);
        if constexpr (in_lane > 1) vector = hn::TableLookupBytes(vector, indices);
      }
      transpose_lanes<width, Planes>(tile);
#pragma GCC unroll 16
      for (int i = 0; i < Planes; ++i) {
        std::byte* const plane = in_planes();
        const bool is_new = in_lane > 1 || i >= repeated;
        if (is_new && (i < 2 || i < taken)) store<width>(tile[i], plane);
      }
    });
    if (whole_ < pixels_.count) move_items<Size>(pixels_, planes_, whole_, 0);
  }

  /// Lanes are stored in rising order, so that each mends what the one before wrote past its pixels.
  HWY_FLATTEN void merge() const {
    if (whole_ < tile_pixels) return move_items<Size>(planes_, pixels_, 0, 0);
    std::array<std::uint8_t, 16> order{};
    for (int i = 0; in_lane > 1 && i < taken_ * (16 / Planes); ++i)
      order[as_size(place_of(i))] = static_cast<std::uint8_t>(i);
    const auto indices = hn::LoadDup128(Tag<width>(), order.data());
    for_each_tile([&](auto in_pixels, auto in_planes, int64_t /*repeated*/, int64_t taken) HWY_ATTR {
      Vectors<width, Planes> tile;
#pragma GCC unroll 16
      for (int i = 0; i < Planes; ++i) tile[i] = i < 2 || i < taken ? load<width>(in_planes()) : tile[0];
      transpose_lanes<width, Planes>(tile);
#pragma GCC unroll 16
      for (auto& vector : tile) {
        if constexpr (in_lane > 1) vector = hn::TableLookupBytes(vector, indices);
        store<16>(lane_of<width, 0>(vector), in_pixels());
      }
      if constexpr (width > 16) {
#pragma GCC unroll 16
        for (const auto& vector : tile) store<16>(lane_of<width, 1>(vector), in_pixels());
      }
    });
    if (whole_ < pixels_.count) move_items<Size>(planes_, pixels_, 0, whole_);
  }

 private:
  static constexpr int width = std::min(vector_width, 32);
  static constexpr int in_lane = 16 / Size / Planes;
  static constexpr int64_t tile_pixels = width / Size;

  /// Where in a lane of pixels byte `i` belongs, of that lane sorted by plane.
  [[nodiscard]] HWY_INLINE int64_t place_of(int i) const {
    const int item = i / Size;
    return (item % in_lane * pixels_.pitch) + (item / in_lane * Size) + (i % Size);
  }

  /// Also tells `move` how many of its planes an earlier tile has had, and how many there are.
  template <class Move>
  HWY_INLINE void for_each_tile(Move move) const {
    const EvenLines pixels = pixels_;
    const EvenLines planes = planes_;
    const int64_t taken = taken_;
    const int64_t whole = whole_;
    for (int64_t next_plane = 0; next_plane < planes.count; next_plane += Planes) {
      const int64_t plane = std::min(next_plane, planes.count - taken);
      for (int64_t next_pixel = 0; next_pixel < whole; next_pixel += tile_pixels) {
        const int64_t pixel = std::min(next_pixel, whole - tile_pixels);
        const EvenLines lanes{pixels.start + (pixel * pixels.pitch), 0, in_lane * pixels.pitch};
        move(lanes.from(0, plane * Size), planes.from(plane, pixel * Size), next_plane - plane, taken);
      }
    }
  }

  const EvenLines& pixels_;
  const EvenLines& planes_;
  int64_t taken_;  ///< Planes at a time.
  int64_t whole_;  ///< The pixels that lanes can move.
};

/// Puts as many pixels into a lane as fit.
template <int Size, bool Splits, int Planes = 2>
HWY_NOINLINE void move_channels(const EvenLines& pixels, const EvenLines& planes) {
  constexpr int in_lane = 16 / Size / Planes;
  if constexpr (in_lane > 1) {
    const bool fits = planes.count <= Planes && pixels.pitch > 0 &&
                      pixels.pitch <= (16 - (planes.count * Size)) / (in_lane - 1);
    if (!fits) return move_channels<Size, Splits, 2 * Planes>(pixels, planes);
  }
  if constexpr (Splits) {
    Channels<Size, Planes>(pixels, planes).split();
  } else {
    Channels<Size, Planes>(pixels, planes).merge();
  }
}

template <int Size>
HWY_INLINE void move_even(const EvenLines& from, const EvenLines& to, bool prefetches) {
  if constexpr (Size < 16) {
    const auto [few, many] = std::minmax(from.count, to.count);
    const bool has_large_tiles = many * Size >= 32;
    const int64_t pixel_pitch = to.count <= from.count ? from.pitch : to.pitch;
    const bool is_interleaved = few < 32 && many >= 4 * few && std::abs(pixel_pitch) <= 4 * line_size;
    const bool is_oblong = is_interleaved && few * Size % vector_width != 0;
    if (has_large_tiles && (Size < 4 || is_oblong || few * Size < 16)) {
      const bool splits = to.count <= from.count || from.count >= 32;
      if (splits) return move_channels<Size, true>(from, to);
      return move_channels<Size, false>(to, from);
    }
  }
  move_squares<Size>(from, to, prefetches);
}

template <Direction Dir, int Size>
void transpose(const Panel& panel) {
  const EvenLines columns{panel.packed, panel.columns, panel.column_size};
  const EvenLines even{panel.memory, panel.rows, panel.pitch};
  const ListedLines listed{panel.memory, panel.rows, panel.offsets};
  if constexpr (Dir == Pack) {
    if (panel.offsets != nullptr) return move_squares<Size>(listed, columns, panel.prefetches);
    move_even<Size>(even, columns, panel.prefetches);
  } else {
    if (panel.offsets != nullptr) return move_squares<Size>(columns, listed, panel.prefetches);
    move_even<Size>(columns, even, panel.prefetches);
  }
}
#endif

std::array<Transposer, 2> choose_transposers([[maybe_unused]] int64_t length) {
#if TYPEFLAT_VECTORS
  if (length == 1) return {transpose<Pack, 1>, transpose<Unpack, 1>};
  if (length == 2) return {transpose<Pack, 2>, transpose<Unpack, 2>};
  if (length == 4) return {transpose<Pack, 4>, transpose<Unpack, 4>};
  if (length == 8) return {transpose<Pack, 8>, transpose<Unpack, 8>};
  if (length == 16) return {transpose<Pack, 16>, transpose<Unpack, 16>};
#endif
  return {};
}

}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat::detail {

HWY_EXPORT(choose_transposers);

std::array<Transposer, 2> transposers(int64_t length) {
  return HWY_DYNAMIC_DISPATCH(choose_transposers)(length);
}

}  // namespace typeflat::detail
#endif
