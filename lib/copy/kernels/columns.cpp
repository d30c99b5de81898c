#include "kernels/kernels.hpp"
#include "walk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/columns.cpp"
#include <hwy/foreach_target.h>

#include "kernels/moves-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

/// The offsets of rows that are evenly spaced.
struct EvenRows {
  int64_t stride;
  int64_t operator[](int64_t row) const { return row * stride; }
};

/// Row r, column c is at `memory + offsets[r] + c * step.stride` and `packed + c * step.unit_size + r *
/// step.length`.
template <class Offsets>
struct Panel {
  std::byte* memory;
  std::byte* packed;
  Offsets offsets;
  int64_t rows;
  int64_t columns;
};
constexpr int64_t panel_rows = 64;

/// Moves the runs of any nest, as panels of listed rows.
template <class Mover>
HWY_NOINLINE void by_listed_panels(const Step& step, Panel<const int64_t*> panel) {
  std::array<int64_t, panel_rows> offsets;
  panel.offsets = offsets.data();
  auto add_rows = [&](const auto runs) HWY_ATTR {
    for (int64_t next = 0; next < runs.count;) {
      const int64_t taken = std::min(runs.count - next, panel_rows - panel.rows);
      int64_t* const out = offsets.data() + panel.rows;
      for (int64_t i = 0; i < taken; ++i) out[i] = runs[next + i].offset;
      next += taken;
      panel.rows += taken;
      if (panel.rows < panel_rows) break;
      Mover::move(step, panel);
      panel.packed += std::exchange(panel.rows, 0) * step.length;
    }
    return true;
  };
  walk(*step.body, 0, 0, add_rows);
  if (panel.rows > 0) Mover::move(step, panel);
}

/// Cuts the columns of a step into panels of a few rows each.
template <class Mover, bool HasEvenRows>
void by_panels(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
               int64_t rows, int64_t row_stride) {
  const Node& body = *step.body;
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    for (int64_t done = 0; done < count; done += step.block) {
      std::byte* const in_memory = memory + ((first + done) * step.stride);
      std::byte* const in_packed = packed + (done * step.unit_size);
      const int64_t columns = std::min(step.block, count - done);
      if constexpr (HasEvenRows) {
        if (body.kind == Kind::Repeat && body.depth == 1) {
          for (int64_t row = 0, taken = 0; row < body.count; row += taken) {
            taken = body.count - row < 2 * panel_rows ? body.count - row : panel_rows;
            Mover::move(step, Panel<EvenRows>{in_memory + (row * body.stride),
                                              in_packed + (row * step.length),
                                              {body.stride},
                                              taken,
                                              columns});
          }
          continue;
        }
      }
      by_listed_panels<Mover>(step, {in_memory, in_packed, nullptr, 0, columns});
    }
  }
}

template <Direction Dir, class Run, class Order>
struct Columns {
  template <class Offsets>
  static void move(const Step& step, const Panel<Offsets>& panel) {
    constexpr int64_t band = 8;  // No more rows than a cache set has ways.
    const auto [memory, packed, offsets, rows, columns] = panel;
    const Order order(step.swap);
    const int64_t length = step.length;
    const int64_t stride = step.stride;
    const int64_t unit_size = step.unit_size;
    for (int64_t top = 0; top < rows; top += band) {
      const int64_t bottom = std::min(top + band, rows);
      for (int64_t column = 0; column < columns; ++column) {
        for (int64_t row = top; row < bottom; ++row) {
          transfer<Dir, Run>(memory + (column * stride) + offsets[row],
                             packed + (column * unit_size) + (row * length), length, order);
        }
      }
    }
  }
  static constexpr Kernel run = by_panels<Columns, false>;
};

#if TYPEFLAT_VECTORS
/// Transposes `Lanes` vectors in registers: each round of unzipping moves one bit from column to row index.
/// `from()` and `to()` give the address of the next vector.
template <class T, std::size_t Lanes, class From, class To>
HWY_INLINE void transpose_tile(From from, To to) {
  const hn::CappedTag<T, Lanes> tag;
  std::array<hn::Vec<decltype(tag)>, Lanes> tile;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Lanes; ++i) tile[i] = hn::BitCast(tag, load<Lanes * sizeof(T)>(from()));
#pragma GCC unroll 4
  for (std::size_t round = 1; round < Lanes; round *= 2) {
    const auto before = tile;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Lanes / 2; ++i) {
      tile[i] = hn::ConcatEven(tag, before[(2 * i) + 1], before[2 * i]);
      tile[i + (Lanes / 2)] = hn::ConcatOdd(tag, before[(2 * i) + 1], before[2 * i]);
    }
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Lanes; ++i) {
    store<Lanes * sizeof(T)>(hn::BitCast(Tag<Lanes * sizeof(T)>(), tile[i]), to());
  }
}

/// Steps through addresses in a way that needs few registers.
HWY_INLINE auto addresses(std::byte* base, EvenRows rows, int64_t first) {
  return [next = base + rows[first], stride = rows.stride]() mutable {
    asm("" : "+r"(next));
    return std::exchange(next, next + stride);
  };
}

HWY_INLINE auto addresses(std::byte* base, const int64_t* rows, int64_t first) {
  return [base, next = rows + first]() mutable { return base + *next++; };
}

/// The last tile of each direction overlaps the one before, so there are no edges.
template <Direction Dir, class T, int64_t Lanes = std::min<int64_t>(vector_width / sizeof(T), 16)>
struct Transpose {
  static constexpr int64_t size = sizeof(T);

  template <class Offsets>
  HWY_FLATTEN static void move(const Step& step, const Panel<Offsets>& panel) {
    if constexpr (Lanes * size < 16) {
      Columns<Dir, ShortRun<size>, Plain>::move(step, panel);
    } else {
      if (panel.rows < Lanes || panel.columns < Lanes) return Transpose<Dir, T, Lanes / 2>::move(step, panel);
      const auto [memory, packed, offsets, rows, columns] = panel;
      const EvenRows packed_columns{step.unit_size};
      for (int64_t next_column = 0; next_column < columns; next_column += Lanes) {
        const int64_t column = std::min(next_column, columns - Lanes);
        for (int64_t next_row = 0; next_row < rows; next_row += Lanes) {
          const int64_t row = std::min(next_row, rows - Lanes);
          const auto in_memory = addresses(memory + (column * size), offsets, row);
          const auto in_packed = addresses(packed + (row * size), packed_columns, column);
          if constexpr (Dir == Pack) {
            transpose_tile<T, Lanes>(in_memory, in_packed);
          } else {
            transpose_tile<T, Lanes>(in_packed, in_memory);
          }
        }
      }
    }
  }
};

template <class T>
constexpr Kernels transposes = {by_panels<Transpose<Pack, T>, true>, by_panels<Transpose<Unpack, T>, true>};
#endif

Kernels choose_columns(int64_t length, [[maybe_unused]] int64_t stride, bool swap) {
#if TYPEFLAT_VECTORS
  if (stride == length && !swap) {
    if (length == 1) return transposes<std::uint8_t>;
    if (length == 2) return transposes<std::uint16_t>;
    if (length == 4) return transposes<std::uint32_t>;
    if (length == 8) return transposes<std::uint64_t>;
  }
#endif
  return for_length<Columns>(length, swap);
}

}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat::detail {

HWY_EXPORT(choose_columns);

Kernels column_kernels(int64_t length, int64_t stride, bool swap) {
  return HWY_DYNAMIC_DISPATCH(choose_columns)(length, stride, swap);
}

}  // namespace typeflat::detail
#endif
