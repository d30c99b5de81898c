#pragma once

#include <array>
#include <memory>
#include <vector>

#include "node.hpp"

namespace typeflat::detail {

enum Direction : std::uint8_t { Pack, Unpack };

struct Step;

/// Copies units [first, first + count) of `step`, whose pattern is at `memory`, to or from `packed`. It does so
/// for `rows` patterns, `row_stride` apart; with more than one, the units are all of them.
using Kernel = void (*)(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                        int64_t rows, int64_t row_stride);
/// Indexed by Direction.
using Kernels = std::array<Kernel, 2>;

/// How a group of periods maps between one packed vector and a window of a few memory vectors.
struct ShuffleTable {
  static constexpr int max_width = 64;
  static constexpr int max_vectors = 4;

  std::array<std::uint8_t, max_width> window_byte{};                ///< For each packed byte.
  std::array<std::uint8_t, std::size_t{max_width} * max_vectors> packed_byte{};  ///< For each byte of the window.
  std::array<std::uint64_t, max_vectors> selected{};                ///< A bit for each byte of the window.
  int64_t periods = 0;                                              ///< In a group.
  int64_t window_offset = 0;  ///< From the group's first period.
  int64_t reserve = 0;        ///< The periods that a whole window and a whole packed vector reach into.
};

/// A step inside another, `offset` bytes into its memory and `position` bytes into its packed data.
struct Part {
  const Step* step;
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
  int swap = 1;  ///< The bytes of each word of this size are reversed.

  const std::int32_t* offsets = nullptr;  ///< Of each unit of a table.
  const int64_t* ends = nullptr;
  Array<std::uint16_t> lengths;
  Array<std::uint64_t> masks;
  std::unique_ptr<ShuffleTable> shuffle;

  NodePtr list;                ///< The pattern, unless this is a loop.
  NodePtr body;                ///< One unit of a loop.
  const Step* inner = nullptr;  ///< Copies one unit, where all are alike.
  std::vector<Part> entries;   ///< Copy one unit each, where they differ.
  std::vector<Part> fields;    ///< Copy one run of every unit each.
  int64_t block = 0;           ///< How much a kernel that reorders may take at a time.

  Array<std::int32_t> own_offsets;
  Array<int64_t> own_ends;

  void run(Direction direction, std::byte* memory, std::byte* packed, int64_t first, int64_t count) const {
    kernels[direction](*this, memory, packed, first, count, 1, 0);
  }
  void run_rows(Direction direction, std::byte* memory, std::byte* packed, int64_t rows, int64_t row_stride) const {
    kernels[direction](*this, memory, packed, 0, units, rows, row_stride);
  }
};

}  // namespace typeflat::detail
