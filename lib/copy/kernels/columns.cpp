#include "kernels/kernels.hpp"
#include "walk.hpp"

// Cuts a matrix into panels whose cache lines are used up before they are evicted.
namespace typeflat::detail {
namespace {

constexpr int64_t usual_height = 64;

/// Whether the rows are evenly spaced.
bool is_even(const ColumnsStep& step) { return step.body->kind == Kind::Repeat && step.body->depth == 1; }

/// Rows or columns shorter than a vector are read past their end, which must not skip a page, and written
/// past it, which needs the next to follow at once.
bool can_tile(const ColumnsStep& step, Direction direction, int64_t rows, int64_t columns) {
  constexpr int64_t vector_size = 16;
  constexpr int64_t smallest_page = 4096;
  if (step.transposers[direction] == nullptr || columns < 2 || rows < 2) return false;
  const auto allows = [&](int64_t items, int64_t distance, Direction reads) {
    if (items * step.length >= vector_size) return true;
    if (direction != reads) return is_even(step) && distance == items * step.length;
    return is_even(step) && distance > 0 && distance <= smallest_page;
  };
  return allows(columns, step.body->stride, Pack) && allows(rows, step.unit_size, Unpack);
}

/// Some columns that cannot collide. `memory` is at their first row, and `packed` at the first that moves.
class Band {
 public:
  Band(const ColumnsStep& step, Direction direction, std::byte* memory, std::byte* packed, int64_t columns)
      : step_(step), direction_(direction), memory_(memory), packed_(packed), columns_(columns) {}

  void move(int64_t top, int64_t bottom) {
    const bool is_tiled = can_tile(step_, direction_, bottom - top, columns_);
    if (is_tiled && !is_even(step_)) return move_listed(top, bottom);
    for (int64_t rows = 0; top < bottom; top += rows, packed_ += rows * step_.length) {
      rows = bottom - top < 2 * step_.height ? bottom - top : step_.height;
      if (is_tiled) {
        move_tiled(memory_ + (top * step_.body->stride), rows, nullptr);
      } else {
        move_untiled(top, rows);
      }
    }
  }

 private:
  void move_tiled(std::byte* memory, int64_t rows, const int64_t* offsets) const {
    step_.transposers[direction_](
        {memory, packed_, rows, columns_, step_.unit_size, step_.body->stride, offsets, step_.prefetches});
  }

  void move_untiled(int64_t top, int64_t rows) const {
    const Step& column = *step_.inner;
    if (rows == step_.body->segments)
      return column.run_rows(direction_, memory_, packed_, columns_, step_.stride);
    for (int64_t i = 0; i < columns_; ++i) {
      column.run_range(direction_, memory_ + (i * step_.stride), packed_ + (i * step_.unit_size),
                       top * step_.length, (top + rows) * step_.length);
    }
  }

  void move_listed(int64_t top, int64_t bottom) {
    std::array<int64_t, usual_height> offsets;
    int64_t rows = 0;
    int64_t left = bottom - top;
    auto add_rows = [&](const auto runs) {
      for (int64_t next = 0; next < runs.count && left > 0;) {
        const int64_t taken = std::min({runs.count - next, usual_height - rows, left});
        for (int64_t i = 0; i < taken; ++i) offsets[as_size(rows + i)] = runs[next + i].offset;
        next += taken;
        rows += taken;
        left -= taken;
        if (rows < usual_height && left > 0) break;
        move_tiled(memory_, rows, offsets.data());
        packed_ += std::exchange(rows, 0) * step_.length;
      }
      return left > 0;
    };
    walk(*step_.body, 0, top * step_.length, add_rows);
  }

  const ColumnsStep& step_;
  Direction direction_;
  std::byte* memory_;
  std::byte* packed_;
  int64_t columns_;
};

/// Rows [top, bottom) of columns [first, first + count).
void move_columns(const ColumnsStep& step, Direction direction, std::byte* memory, std::byte* packed,
                  int64_t first, int64_t count, int64_t top, int64_t bottom) {
  const int64_t width = step.width;
  for (int64_t done = 0, columns = 0; done < count; done += columns) {
    columns = count - done <= std::min(width + (width / 2), step.block) ? count - done : width;
    Band(step, direction, memory + ((first + done) * step.stride), packed + (done * step.unit_size), columns)
        .move(top, bottom);
  }
}

template <Direction Dir>
void columns(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
             int64_t rows, int64_t row_stride) {
  const auto& matrix = as<ColumnsStep>(step);
  const int64_t height = matrix.body->segments;
  const bool is_one_panel = count <= matrix.width && height <= matrix.height && is_even(matrix);
  if (is_one_panel && can_tile(matrix, Dir, height, count)) {
    Panel panel{memory + (first * matrix.stride),
                packed,
                height,
                count,
                step.unit_size,
                matrix.body->stride,
                nullptr,
                matrix.prefetches};
    for (; rows > 0; --rows, panel.memory += row_stride, panel.packed += step.size)
      matrix.transposers[Dir](panel);
    return;
  }
  for (; rows > 0; --rows, memory += row_stride, packed += step.size)
    move_columns(matrix, Dir, memory, packed, first, count, 0, height);
}

}  // namespace

Kernels column_kernels() { return {columns<Pack>, columns<Unpack>}; }

void size_panels(ColumnsStep& step) {
  constexpr int64_t usual_width = 256;
  // What a panel with few rows or columns takes of the first-level cache, on each side.
  constexpr int64_t narrow_panel = 8192;
  // A larger matrix goes in panels that are long on both sides, and few enough pages for the TLB.
  constexpr int64_t large_span = 8 << 20;
  step.width = std::min(std::max(usual_width, narrow_panel / step.unit_size), step.block);
  step.height = step.body->span() > large_span ? 4 * usual_height : usual_height;
  if (is_even(step)) step.height = std::max(step.height, narrow_panel / std::abs(step.body->stride));
}

/// The partial columns at both ends go with the whole ones, so that each row is still visited once.
void ColumnsStep::run_range(Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                            int64_t end) const {
  const int64_t first = divide_up(begin, length);
  const int64_t last = end / length;
  const int64_t rows = body->segments;
  if (last - first <= rows || (end - 1) / unit_size - begin / unit_size >= block)
    return Step::run_range(direction, memory, packed, begin, end);
  if (begin < first * length) Step::run_range(direction, memory, packed, begin, first * length);
  const int64_t first_row = first % rows;
  const int64_t last_row = last % rows;
  const std::array cuts{int64_t{0}, std::min(first_row, last_row), std::max(first_row, last_row), rows};
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const int64_t left = (first / rows) + (cuts[i] < first_row ? 1 : 0);
    const int64_t right = (last / rows) + (cuts[i] < last_row ? 1 : 0);
    if (cuts[i] == cuts[i + 1]) continue;
    move_columns(*this, direction, memory, packed + ((left * unit_size) + (cuts[i] * length) - begin), left,
                 right - left, cuts[i], cuts[i + 1]);
  }
  if (last * length < end)
    Step::run_range(direction, memory, packed + (last * length - begin), last * length, end);
}

}  // namespace typeflat::detail
