#pragma once

#include <array>

#include "node.hpp"

namespace typeflat::detail {

enum Direction : std::uint8_t { Pack, Unpack };

inline constexpr int64_t line_size = 64;

struct Step;

/// Copies units [first, first + count) of `step`, whose pattern is at `memory`, to or from `packed`. It does
/// so for `rows` whole patterns, which are `row_stride` apart in memory and follow each other in `packed`.
/// The kernels of a loop also take part of each row.
using Kernel = void (*)(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                        int64_t rows, int64_t row_stride);
/// Indexed by Direction.
using Kernels = std::array<Kernel, 2>;

/// One node of a plan: a pattern cut into units, and the kernels that copy whole units. Each family of
/// kernels adds what it reads, in steps.hpp.
struct Step {
  Kernels kernels{};
  int64_t units = 0;
  int64_t unit_size = 0;  ///< Packed bytes from one unit to the next; 0 if they differ, and `ends` tells.
  int64_t size = 0;
  const int64_t* ends = nullptr;

  virtual ~Step() = default;

  [[nodiscard]] int64_t position_of(int64_t unit) const {
    if (unit_size != 0) return unit * unit_size;
    return unit == 0 ? 0 : ends[unit - 1];
  }
  [[nodiscard]] int64_t unit_at(int64_t position) const {
    return unit_size != 0 ? position / unit_size : index_in(ends, units, position);
  }

  void run(Direction direction, std::byte* memory, std::byte* packed, int64_t first, int64_t count) const {
    kernels[direction](*this, memory, packed, first, count, 1, 0);
  }
  void run_rows(Direction direction, std::byte* memory, std::byte* packed, int64_t rows,
                int64_t row_stride) const {
    kernels[direction](*this, memory, packed, 0, units, rows, row_stride);
  }

  /// Copies packed positions [begin, end), the first of which is at `packed`.
  virtual void run_range(Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                         int64_t end) const;
  /// The same for positions within one unit.
  virtual void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                          int64_t begin, int64_t end) const = 0;
};

/// A kernel's own step.
template <class Family>
const Family& as(const Step& step) {
  return static_cast<const Family&>(step);
}

}  // namespace typeflat::detail
