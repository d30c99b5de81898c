#include <bit>
#include <cstring>

#include "steps.hpp"
#include "walk.hpp"

// Cuts a byte range into whole units, which go to a kernel, and at most two partial ones at each level.
namespace typeflat::detail {
namespace {

void copy_bytes(Direction direction, std::byte* memory, std::byte* packed, int64_t size) {
  std::memcpy(direction == Pack ? packed : memory, direction == Pack ? memory : packed, as_size(size));
}

/// Positions [begin, end) of `node`, or of one run if that is null.
void copy_runs(const Node* node, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
               int64_t end) {
  int64_t left = end - begin;
  if (node == nullptr || node->is_run()) return copy_bytes(direction, memory + begin, packed, left);
  auto copy = [&](const auto& runs) {
    for (int64_t i = 0; i < runs.count && left > 0; ++i) {
      const int64_t length = std::min(runs[i].length, left);
      copy_bytes(direction, memory + runs[i].offset, packed, length);
      packed += length;
      left -= length;
    }
    return left > 0;
  };
  walk(*node, 0, begin, copy);
}

}  // namespace

void Step::run_range(Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
                     int64_t end) const {
  const auto run_part = [&](int64_t unit, int64_t from, int64_t to) {
    const int64_t start = position_of(unit);
    run_inside(unit, direction, memory, packed + (from - begin), from - start, to - start);
  };
  int64_t first = unit_at(begin);
  const int64_t last = unit_at(end);
  if (first == last) return run_part(first, begin, end);
  if (position_of(first) < begin) {
    run_part(first, begin, position_of(first + 1));
    ++first;
  }
  if (first < last) run(direction, memory, packed + (position_of(first) - begin), first, last - first);
  if (position_of(last) < end) run_part(last, position_of(last), end);
}

void LoopStep::run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                          int64_t begin, int64_t end) const {
  copy_runs(body.get(), direction, memory + (unit * stride), packed, begin, end);
}

void NestedLoopStep::run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                                int64_t begin, int64_t end) const {
  inner->run_range(direction, memory + (unit * stride), packed, begin, end);
}

void ListStep::run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                          int64_t begin, int64_t end) const {
  copy_runs(list->child.get(), direction, memory + list->offsets[unit], packed, begin, end);
}

void TableStep::run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                           int64_t begin, int64_t end) const {
  copy_runs(list->child.get(), direction, memory + offsets[unit], packed, begin, end);
}

void NestedListStep::run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                                int64_t begin, int64_t end) const {
  inner->run_range(direction, memory + list->offsets[unit], packed, begin, end);
}

void SequenceStep::run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                              int64_t begin, int64_t end) const {
  const Part& entry = entries[as_size(unit)];
  entry.step->run_range(direction, memory + entry.offset, packed, begin, end);
}

void WindowStep::run_inside(int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                            int64_t begin, int64_t end) const {
  std::uint64_t mask = masks[unit];
  for (int64_t rank = 0; rank < end; ++rank, mask &= mask - 1) {
    if (rank >= begin)
      copy_bytes(direction, memory + (unit * line_size) + std::countr_zero(mask), packed++, 1);
  }
}

}  // namespace typeflat::detail
