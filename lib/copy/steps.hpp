#pragma once

#include <vector>

#include "step.hpp"

// The step of each family of kernels. `swap` is the size of the words whose bytes are reversed.
namespace typeflat::detail {

/// A step inside another, `offset` bytes into its memory and `position` bytes into its packed data.
struct Part {
  const Step* step = nullptr;
  int64_t offset = 0;
  int64_t position = 0;
};

/// One run, whose units are its bytes.
struct RunStep : Step {
  int swap = 1;
  void run_inside(int64_t, Direction, std::byte*, std::byte*, int64_t, int64_t) const override {}
};

/// Units of `body`, `stride` apart.
struct LoopStep : Step {
  int64_t stride = 0;
  NodePtr body;
  int64_t tail = 0;  ///< If not 0, the body is a run, and the last unit is only this long.

  /// Whether units [first, first + count) end in a short one.
  [[nodiscard]] bool reaches_tail(int64_t first, int64_t count) const {
    return tail != 0 && first + count == units;
  }
  void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                  int64_t end) const override;
};

/// A run of `length` in each unit.
struct StridedStep : LoopStep {
  int64_t length = 0;
  int swap = 1;
};

/// Slows a loop down, since misses to one cache set take up to four times as long if they overlap.
struct Pace {
  int pause = 0;      ///< Idles for about so many cycles after each run.
  int in_flight = 0;  ///< If not 0, waits for the first of each so many runs instead.
  bool operator==(const Pace&) const = default;
};

/// Moves one run an iteration, and does not swap.
struct PacedStep : StridedStep {
  Pace pace;
};

/// A loop of runs with a tail.
struct CutLoopStep : LoopStep {
  const Step* runs = nullptr;
  Part last;
};

/// Groups of `periods` units map between one packed vector and a window of a few memory vectors.
struct ShuffleStep : LoopStep {
  static constexpr std::size_t max_width = 64;
  static constexpr int max_vectors = 4;
  static constexpr std::uint8_t unselected = 0xff;

  /// For each packed byte.
  std::array<std::uint8_t, max_width> window_byte{};
  /// For each byte of the window, after `max_width` bytes of margin that let a kernel start the window
  /// earlier.
  std::array<std::uint8_t, (max_vectors + 1) * max_width> packed_byte{};
  int64_t periods = 0;
  int64_t window_offset = 0;    ///< From the group's first period.
  int64_t reserve = 0;          ///< The periods that a whole window and a whole packed vector reach into.
  int64_t slack = -1;           ///< If all windows are equally aligned, how much earlier they may start.
  const Step* plain = nullptr;  ///< The same loop, for whatever is not shuffled.
};

/// Each unit goes through `inner`.
struct NestedLoopStep : LoopStep {
  const Step* inner = nullptr;
  void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                  int64_t end) const override;
};

/// Part of a matrix. Row r, column c is item c of the row at `memory`, and item r of the column at `packed`.
struct Panel {
  std::byte* memory;
  std::byte* packed;
  int64_t rows;
  int64_t columns;
  int64_t column_size;     ///< From one column to the next.
  int64_t pitch;           ///< From one row to the next, unless there are `offsets`.
  const int64_t* offsets;  ///< Of each row.
  bool prefetches;
};
using Transposer = void (*)(const Panel& panel);

/// Units that share cache lines, as the columns of a matrix do. The body's runs of `length` are its rows.
struct ColumnsStep : NestedLoopStep {
  int64_t length = 0;
  int64_t block = 0;                        ///< So many columns cannot collide.
  std::array<Transposer, 2> transposers{};  ///< Null where items are not moved in tiles.
  int64_t width = 0;                        ///< Of a panel.
  int64_t height = 0;
  bool prefetches = false;

  void run_range(Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                 int64_t end) const override;
};

/// The units are the entries of `list`.
struct ListStep : Step {
  NodePtr list;
  int swap = 1;
  void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                  int64_t end) const override;
};

/// Entries of a list, or equal pieces of its runs, at 32-bit offsets.
struct TableStep : ListStep {
  const std::int32_t* offsets = nullptr;
  Array<std::int32_t> own_offsets;
  void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                  int64_t end) const override;
};

/// A run of `length` in each unit.
struct ListedStep : TableStep {
  int64_t length = 0;
};

struct RaggedStep : TableStep {
  /// The runs that a kernel may sort by their length.
  static constexpr int64_t batch = 64;
  Array<std::uint16_t> lengths;
};

/// Adjacent windows as long as a cache line, with a bit for each byte.
struct WindowStep : Step {
  Array<std::uint64_t> masks;
  Array<int64_t> own_ends;
  void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                  int64_t end) const override;
};

/// Each entry goes through `inner`.
struct NestedListStep : ListStep {
  const Step* inner = nullptr;
  void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                  int64_t end) const override;
};

/// Each entry goes through its own step.
struct SequenceStep : ListStep {
  std::vector<Part> entries;
  int64_t block = 0;  ///< If not 0, the entries share cache lines, and take turns after so many units.
  void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                  int64_t end) const override;
};

/// A loop or table of structs, of which `block` at a time go through each of `fields`.
template <class Units>
struct Fieldwise : Units {
  std::vector<Part> fields;
  int64_t block = 0;
};

/// `batch` units at a time go through `wrapped`, after a prefetch for later ones.
struct PrefetchStep : Step {
  const Step* wrapped = nullptr;
  int64_t batch = 0;
  int64_t bytes_ahead = 0;
  int64_t units_ahead = 0;  ///< For a table that looks ahead in itself.

  void run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                  int64_t end) const override {
    wrapped->run_inside(unit, direction, memory, packed, begin, end);
  }
};

}  // namespace typeflat::detail
