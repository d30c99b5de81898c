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
template <class Mover>
void by_panels(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
               int64_t rows, int64_t row_stride) {
  const Node& body = *step.body;
  // A matrix beyond the caches goes in panels that are long on both sides, and few enough pages for the TLB.
  const int64_t height = body.span() > (int64_t{8} << 20) ? 4 * panel_rows : panel_rows;
  const int64_t width = std::min<int64_t>(step.block, 256);
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    for (int64_t done = 0; done < count; done += width) {
      std::byte* const in_memory = memory + ((first + done) * step.stride);
      std::byte* const in_packed = packed + (done * step.unit_size);
      const int64_t columns = std::min(width, count - done);
      if (body.kind != Kind::Repeat || body.depth != 1) {
        by_listed_panels<Mover>(step, {in_memory, in_packed, nullptr, 0, columns});
        continue;
      }
      for (int64_t row = 0, taken = 0; row < body.count; row += taken) {
        taken = body.count - row < 2 * height ? body.count - row : height;
        Mover::move(step, Panel<EvenRows>{in_memory + (row * body.stride),
                                          in_packed + (row * step.length),
                                          {body.stride},
                                          taken,
                                          columns});
      }
    }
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

template <Direction Dir, class Run, class Order>
struct Columns {
  template <class Offsets>
  HWY_NOINLINE static void move(const Step& step, const Panel<Offsets>& panel) {
    const Order order(step.swap);
    const int64_t length = step.length;
    const int64_t stride = step.stride;
    const int64_t unit_size = step.unit_size;
    const Panel<Offsets> local = panel;
    for (int64_t column = 0; column < local.columns; ++column) {
      auto in_memory = addresses(local.memory + (column * stride), local.offsets, 0);
      std::byte* packed = local.packed + (column * unit_size);
      in_batches<Run::is_short ? 4 : 1>(
          local.rows, [&](int64_t) { return in_memory(); },
          [&](int64_t, std::byte* run)
              HWY_ATTR { transfer<Dir, Run>(run, std::exchange(packed, packed + length), length, order); });
    }
  }
  static constexpr Kernel run = by_panels<Columns>;
};

#if TYPEFLAT_VECTORS
/// Transposes `Lanes` vectors in registers: each round of unzipping moves one bit from column to row index.
/// `from()` and `to()` give the address of the next vector.
template <int Size, std::size_t Lanes, class From, class To>
HWY_INLINE void transpose_tile(From from, To to) {
  constexpr int width = Size * Lanes;
  // NOLINTNEXTLINE(*-avoid-c-arrays): std::array's constructor is not compiled for this target.
  Bytes<width> tiles[2][Lanes];
  std::size_t now = 0;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Lanes; ++i) tiles[now][i] = load<width>(from());
#pragma GCC unroll 4
  for (std::size_t round = 1; round < Lanes; round *= 2, now ^= 1) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Lanes / 2; ++i) {
      tiles[now ^ 1][i] = unzip<Size, width, false>(tiles[now][2 * i], tiles[now][(2 * i) + 1]);
      tiles[now ^ 1][i + (Lanes / 2)] = unzip<Size, width, true>(tiles[now][2 * i], tiles[now][(2 * i) + 1]);
    }
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Lanes; ++i) store<width>(tiles[now][i], to());
}

/// The last tile of each direction overlaps the one before, so there are no edges.
template <Direction Dir, int Size, int64_t Lanes = std::min(vector_width / Size, 16)>
struct Transpose {
  static constexpr int64_t size = Size;

  template <class Offsets>
  HWY_FLATTEN static void move(const Step& step, const Panel<Offsets>& panel) {
    if constexpr (Lanes * size < 16 || Lanes == 1) {
      Columns<Dir, ShortRun<size>, Plain>::move(step, panel);
    } else {
      if (panel.rows < Lanes || panel.columns < Lanes)
        return Transpose<Dir, Size, Lanes / 2>::move(step, panel);
      const auto [memory, packed, offsets, rows, columns] = panel;
      const EvenRows packed_columns{step.unit_size};
      for (int64_t next_column = 0; next_column < columns; next_column += Lanes) {
        const int64_t column = std::min(next_column, columns - Lanes);
        for (int64_t next_row = 0; next_row < rows; next_row += Lanes) {
          const int64_t row = std::min(next_row, rows - Lanes);
          const auto in_memory = addresses(memory + (column * size), offsets, row);
          const auto in_packed = addresses(packed + (row * size), packed_columns, column);
          if constexpr (Dir == Pack) {
            transpose_tile<Size, Lanes>(in_memory, in_packed);
          } else {
            transpose_tile<Size, Lanes>(in_packed, in_memory);
          }
        }
      }
    }
  }
};

template <int Size>
constexpr Kernels transposes = {by_panels<Transpose<Pack, Size>>, by_panels<Transpose<Unpack, Size>>};
#endif

Kernels choose_columns(int64_t length, [[maybe_unused]] int64_t stride, bool swap) {
#if TYPEFLAT_VECTORS
  if (stride == length && !swap) {
    if (length == 1) return transposes<1>;
    if (length == 2) return transposes<2>;
    if (length == 4) return transposes<4>;
    if (length == 8) return transposes<8>;
    if (length == 16) return transposes<16>;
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
