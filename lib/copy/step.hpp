#pragma once

#include <array>
#include <memory>
#include <vector>

#include "node.hpp"

namespace typeflat::detail {

enum Direction : std::uint8_t { Pack, Unpack };

struct Step;

/// Copies units [first, first + count) of `step`, whose pattern is at `memory`, to or from `packed`. It does
/// so for `rows` patterns, which are `row_stride` apart in memory and follow each other in `packed`.
using Kernel = void (*)(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                        int64_t rows, int64_t row_stride);
/// Indexed by Direction.
using Kernels = std::array<Kernel, 2>;

/// How a group of periods maps between one packed vector and a window of a few memory vectors.
struct ShuffleTable {
  static constexpr std::size_t max_width = 64;
  static constexpr int max_vectors = 4;
  static constexpr std::uint8_t unselected = 0xff;

  /// For each packed byte.
  std::array<std::uint8_t, max_width> window_byte{};
  /// For each byte of the window, after `max_width` bytes of margin that let a kernel start the window
  /// earlier.
  std::array<std::uint8_t, (max_vectors + 1) * max_width> packed_byte{};
  int64_t periods = 0;        ///< In a group.
  int64_t window_offset = 0;  ///< From the group's first period.
  int64_t reserve = 0;        ///< The periods that a whole window and a whole packed vector reach into.
  int64_t slack = -1;         ///< If all windows are equally aligned, how much earlier they may start.
};

/// A step inside another, `offset` bytes into its memory and `position` bytes into its packed data.
struct Part {
  Step* step;
  int64_t offset = 0;
  int64_t position = 0;
};

/// One node of a plan: a pattern cut into units, and the kernels that copy whole units.
struct Step {
  Kernels kernels{};
  int64_t units = 0;
  int64_t unit_size = 0;  ///< Packed bytes from one unit to the next; 0 if they differ, and `ends` tells.
  int64_t stride = 0;     ///< Memory bytes from one unit of a loop to the next.
  int64_t length = 0;     ///< Of each run, where all are equal.
  int64_t size = 0;
  int64_t tail = 0;  ///< If not 0, the last unit of a loop of runs is only this long.
  int swap = 1;      ///< The bytes of each word of this size are reversed.

  const std::int32_t* offsets = nullptr;  ///< Of each unit of a table.
  const int64_t* ends = nullptr;
  Array<std::uint16_t> lengths;
  Array<std::uint64_t> masks;
  std::unique_ptr<ShuffleTable> shuffle;

  NodePtr list;               ///< The pattern, unless this is a loop.
  NodePtr body;               ///< One unit of a loop.
  Step* inner = nullptr;      ///< Copies one unit, where all are alike.
  std::vector<Part> entries;  ///< Copy one unit each, where they differ.
  std::vector<Part> fields;   ///< Copy one run of every unit each.
  int64_t block = 0;          ///< How much a kernel that reorders may take at a time.

  Kernels wrapped{};  ///< What the kernels call after prefetching.
  int64_t ahead = 0;  ///< How far ahead they prefetch, in bytes; 0 for a table that looks ahead in itself.
  int64_t units_prefetched = 0;  ///< At a time.

  Array<std::int32_t> own_offsets;
  Array<int64_t> own_ends;

  [[nodiscard]] int64_t position_of(int64_t unit) const {
    if (unit_size != 0) return unit * unit_size;
    return unit == 0 ? 0 : ends[unit - 1];
  }
  [[nodiscard]] int64_t unit_at(int64_t position) const {
    return unit_size != 0 ? position / unit_size : index_in(ends, units, position);
  }
  /// Whether units [first, first + count) end in a short one.
  [[nodiscard]] bool reaches_tail(int64_t first, int64_t count) const {
    return tail != 0 && first + count == units;
  }

  void run(Direction direction, std::byte* memory, std::byte* packed, int64_t first, int64_t count) const {
    kernels[direction](*this, memory, packed, first, count, 1, 0);
  }
  void run_rows(Direction direction, std::byte* memory, std::byte* packed, int64_t rows,
                int64_t row_stride) const {
    kernels[direction](*this, memory, packed, 0, units, rows, row_stride);
  }
};

}  // namespace typeflat::detail
