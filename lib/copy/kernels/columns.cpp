#include "kernels/kernels.hpp"
#include "kernels/prefetch.hpp"
#include "walk.hpp"

// Cuts a matrix into panels whose cache lines are used up before they are evicted.
namespace typeflat::detail {
namespace {

/// What a panel with few rows or columns takes of the first-level cache, on each side.
constexpr int64_t panel_bytes = 8192;

/// Some columns that cannot collide. `memory` is at their first row, and `packed` at the first that moves.
class Band {
 public:
  Band(const ColumnsStep& step, Direction direction, std::byte* memory, std::byte* packed, int64_t columns)
      : step_(step), direction_(direction), memory_(memory), packed_(packed), columns_(columns) {}

  void move(int64_t top, int64_t bottom) {
    const bool is_tiled = can_tile(bottom - top);
    if (is_tiled && !is_even()) return move_listed(top, bottom);
    const int64_t height = panel_height();
    for (int64_t rows = 0; top < bottom; top += rows, packed_ += rows * step_.length) {
      rows = bottom - top < 2 * height ? bottom - top : height;
      if (is_even()) {
        const Panel panel = panel_of(memory_ + (top * pitch()), rows, nullptr);
        if (step_.prefetches) prefetch_panel(panel);
        if (is_tiled) step_.transposers[direction_](panel);
      }
      if (!is_tiled) move_untiled(top, rows);
    }
  }

 private:
  static constexpr int64_t usual_height = 64;
  static constexpr int64_t vector_size = 16;

  [[nodiscard]] bool is_even() const { return step_.body->kind == Kind::Repeat && step_.body->depth == 1; }
  [[nodiscard]] int64_t pitch() const { return step_.body->stride; }
  [[nodiscard]] Panel panel_of(std::byte* memory, int64_t rows, const int64_t* offsets) const {
    return {memory, packed_, rows, columns_, step_.unit_size, pitch(), offsets};
  }

  /// Rows or columns shorter than a vector are read past their end, which must not skip a page, and written
  /// past it, which needs the next to follow at once.
  [[nodiscard]] bool can_tile(int64_t rows) const {
    constexpr int64_t smallest_page = 4096;
    if (step_.transposers[direction_] == nullptr || columns_ < 2 || rows < 2) return false;
    const auto allows = [&](int64_t items, int64_t distance, Direction reads) {
      if (items * step_.length >= vector_size) return true;
      if (direction_ != reads) return is_even() && distance == items * step_.length;
      return is_even() && distance > 0 && distance <= smallest_page;
    };
    return allows(columns_, pitch(), Pack) && allows(rows, step_.unit_size, Unpack);
  }

  [[nodiscard]] int64_t panel_height() const {
    // A matrix beyond the caches goes in panels that are long on both sides, and few enough pages for the TLB.
    constexpr int64_t large_span = 8 << 20;
    if (step_.prefetches) return std::max(usual_height, 256 / step_.length);
    const int64_t height = step_.body->span() > large_span ? 4 * usual_height : usual_height;
    return is_even() && std::abs(pitch()) < panel_bytes / height ? panel_bytes / std::abs(pitch()) : height;
  }

  void prefetch_panel(const Panel& panel) const {
    const int64_t reach = (columns_ - 1) * step_.stride;
    for (int64_t row = 0; row < panel.rows; ++row) {
      const int64_t offset = panel.offsets != nullptr ? panel.offsets[row] : row * panel.pitch;
      prefetch<false>(panel.memory + offset + std::min<int64_t>(reach, 0), std::abs(reach) + step_.length);
    }
    for (int64_t column = 0; column < columns_; ++column)
      prefetch<false>(panel.packed + (column * panel.column_size), panel.rows * step_.length);
  }

  void move_untiled(int64_t top, int64_t rows) const {
    const Step& column = *step_.inner;
    if (rows == step_.body->segments) return column.run_rows(direction_, memory_, packed_, columns_, step_.stride);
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
        const Panel panel = panel_of(memory_, rows, offsets.data());
        if (step_.prefetches) prefetch_panel(panel);
        step_.transposers[direction_](panel);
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
  constexpr int64_t usual_width = 256;
  int64_t width = usual_width;
  if (count > usual_width) width = std::max(usual_width, panel_bytes / step.unit_size);
  if (step.prefetches) width = std::clamp<int64_t>(1024 / step.length, 32, usual_width);
  width = std::min(width, step.block);
  for (int64_t done = 0, columns = 0; done < count; done += columns) {
    columns = count - done <= std::min(width + (width / 2), step.block) ? count - done : width;
    Band(step, direction, memory + ((first + done) * step.stride), packed + (done * step.unit_size), columns)
        .move(top, bottom);
  }
}

template <Direction Dir>
void columns(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count, int64_t rows,
             int64_t row_stride) {
  const auto& matrix = as<ColumnsStep>(step);
  for (; rows > 0; --rows, memory += row_stride, packed += step.size)
    move_columns(matrix, Dir, memory, packed, first, count, 0, matrix.body->segments);
}

}  // namespace

Kernels column_kernels() { return {columns<Pack>, columns<Unpack>}; }

/// The partial columns at both ends go with the whole ones, so that each row is still visited once.
void ColumnsStep::run_range(Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                            int64_t end) const {
  const int64_t first = divide_up(begin, length);
  const int64_t last = end / length;
  const int64_t height = body->segments;
  if (last - first <= height || (end - 1) / unit_size - begin / unit_size >= block)
    return Step::run_range(direction, memory, packed, begin, end);
  if (begin < first * length) Step::run_range(direction, memory, packed, begin, first * length);
  const int64_t first_row = first % height;
  const int64_t last_row = last % height;
  const std::array cuts{int64_t{0}, std::min(first_row, last_row), std::max(first_row, last_row), height};
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const int64_t left = (first / height) + (cuts[i] < first_row ? 1 : 0);
    const int64_t right = (last / height) + (cuts[i] < last_row ? 1 : 0);
    if (cuts[i] == cuts[i + 1]) continue;
    move_columns(*this, direction, memory, packed + ((left * unit_size) + (cuts[i] * length) - begin), left,
                 right - left, cuts[i], cuts[i + 1]);
  }
  if (last * length < end) Step::run_range(direction, memory, packed + (last * length - begin), last * length, end);
}

}  // namespace typeflat::detail
