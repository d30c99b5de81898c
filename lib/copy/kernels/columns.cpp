#include "kernels/kernels.hpp"
#include "walk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/columns.cpp"
#include <hwy/foreach_target.h>

#include "kernels/moves-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

/// Row r, column c is at `memory + offsets[r] + c * step.stride` and `packed + c * step.unit_size + r * step.length`.
struct Panel {
  std::byte* memory;
  std::byte* packed;
  const int64_t* offsets;
  int64_t rows;
  int64_t columns;
};
using PanelKernel = void (*)(const Step&, const Panel&);

/// Cuts the columns of a step into panels of a few rows each.
template <PanelKernel MovePanel>
void by_panels(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count, int64_t rows, int64_t row_stride) {
  constexpr int64_t panel_rows = 64;
  std::array<int64_t, panel_rows> offsets;
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    for (int64_t done = 0; done < count; done += step.block) {
      Panel panel{memory + ((first + done) * step.stride), packed + (done * step.unit_size), offsets.data(), 0, std::min(step.block, count - done)};
      auto add_rows = [&](const StridedRuns& runs) HWY_ATTR {
        for (int64_t next = 0; next < runs.count;) {
          const int64_t taken = std::min(runs.count - next, panel_rows - panel.rows);
          int64_t* const out = offsets.data() + panel.rows;
          for (int64_t i = 0, offset = runs.offset + (next * runs.stride), stride = runs.stride; i < taken; ++i, offset += stride) out[i] = offset;
          next += taken;
          panel.rows += taken;
          if (panel.rows < panel_rows) break;
          MovePanel(step, panel);
          panel.packed += std::exchange(panel.rows, 0) * step.length;
        }
        return true;
      };
      walk(*step.body, 0, 0, add_rows);
      if (panel.rows > 0) MovePanel(step, panel);
    }
  }
}

template <Direction Dir, class Run, class Order>
struct Columns {
  static void move_panel(const Step& step, const Panel& panel) {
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
          transfer<Dir, Run>(memory + (column * stride) + offsets[row], packed + (column * unit_size) + (row * length), length, order);
        }
      }
    }
  }
  static constexpr Kernel run = by_panels<move_panel>;
};

#if TYPEFLAT_VECTORS
/// Transposes `Lanes` vectors in registers: each round of unzipping moves one bit from column to row index.
template <class T, std::size_t Lanes, class From, class To>
HWY_INLINE void transpose_tile(From from, To to) {
  const hn::CappedTag<T, Lanes> tag;
  std::array<hn::Vec<decltype(tag)>, Lanes> tile;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Lanes; ++i) tile[i] = hn::BitCast(tag, load<Lanes * sizeof(T)>(from(static_cast<int64_t>(i))));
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
    store<Lanes * sizeof(T)>(hn::BitCast(Tag<Lanes * sizeof(T)>(), tile[i]), to(static_cast<int64_t>(i)));
  }
}

/// The last tile of each direction overlaps the one before, so there are no edges.
template <Direction Dir, class T, int64_t Lanes = std::min<int64_t>(vector_width / sizeof(T), 16)>
void transpose_panel(const Step& step, const Panel& panel) {
  constexpr int64_t size = sizeof(T);
  if constexpr (Lanes * size < 16) {
    Columns<Dir, ShortRun<size>, Plain>::move_panel(step, panel);
  } else {
    if (panel.rows < Lanes || panel.columns < Lanes) return transpose_panel<Dir, T, Lanes / 2>(step, panel);
    const Panel local = panel;
    const int64_t unit_size = step.unit_size;
    for (int64_t next_column = 0; next_column < local.columns; next_column += Lanes) {
      const int64_t column = std::min(next_column, local.columns - Lanes);
      for (int64_t next_row = 0; next_row < local.rows; next_row += Lanes) {
        const int64_t row = std::min(next_row, local.rows - Lanes);
        const auto in_memory = [&](int64_t i) { return local.memory + (column * size) + local.offsets[row + i]; };
        const auto in_packed = [&](int64_t i) { return local.packed + ((column + i) * unit_size) + (row * size); };
        if constexpr (Dir == Pack) {
          transpose_tile<T, Lanes>(in_memory, in_packed);
        } else {
          transpose_tile<T, Lanes>(in_packed, in_memory);
        }
      }
    }
  }
}

template <class T>
constexpr Kernels transposes = {by_panels<transpose_panel<Pack, T>>, by_panels<transpose_panel<Unpack, T>>};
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
