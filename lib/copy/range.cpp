#include <bit>
#include <cstring>

#include "plan.hpp"
#include "walk.hpp"

// Cuts a byte range into whole units, which go to a kernel, and at most two partial ones at each level.
namespace typeflat::detail {
namespace {

void run_range(const Step& step, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
               int64_t end);

void copy_bytes(Direction direction, std::byte* memory, std::byte* packed, int64_t size) {
  std::memcpy(direction == Pack ? packed : memory, direction == Pack ? memory : packed, as_size(size));
}

/// The bytes of a window that have ranks [begin, end) among those that `mask` selects.
void copy_masked(std::uint64_t mask, Direction direction, std::byte* window, std::byte* packed, int64_t begin,
                 int64_t end) {
  for (int64_t rank = 0; rank < end; ++rank, mask &= mask - 1) {
    if (rank >= begin) copy_bytes(direction, window + std::countr_zero(mask), packed++, 1);
  }
}

void copy_runs(const Node& node, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
               int64_t end) {
  int64_t left = end - begin;
  auto copy = [&](const auto& runs) {
    for (int64_t i = 0; i < runs.count && left > 0; ++i) {
      const int64_t length = std::min(runs[i].length, left);
      copy_bytes(direction, memory + runs[i].offset, packed, length);
      packed += length;
      left -= length;
    }
    return left > 0;
  };
  walk(node, 0, begin, copy);
}

void run_inside(const Step& step, int64_t unit, Direction direction, std::byte* memory, std::byte* packed,
                int64_t begin, int64_t end) {
  const int64_t start = step.position_of(unit);
  begin -= start;
  end -= start;
  if (!step.masks.empty())
    return copy_masked(step.masks[unit], direction, memory + (64 * unit), packed, begin, end);
  const Step* const inner = step.entries.empty() ? step.inner : step.entries[as_size(unit)].step;
  const Node* const body = step.body ? step.body.get() : step.list->child.get();
  memory += step.body                 ? unit * step.stride
            : step.offsets != nullptr ? step.offsets[unit]
                                      : step.list->offsets[unit];
  if (inner != nullptr) {
    run_range(*inner, direction, memory, packed, begin, end);
  } else if (body != nullptr && !body->is_run()) {
    copy_runs(*body, direction, memory, packed, begin, end);
  } else {
    copy_bytes(direction, memory + begin, packed, end - begin);
  }
}

void run_range(const Step& step, Direction direction, std::byte* memory, std::byte* packed, int64_t begin,
               int64_t end) {
  int64_t first = step.unit_at(begin);
  const int64_t last = step.unit_at(end);
  if (first == last) return run_inside(step, first, direction, memory, packed, begin, end);
  if (step.position_of(first) < begin) {
    run_inside(step, first, direction, memory, packed, begin, step.position_of(first + 1));
    ++first;
  }
  if (first < last)
    step.run(direction, memory, packed + (step.position_of(first) - begin), first, last - first);
  if (const int64_t rest = step.position_of(last); rest < end) {
    run_inside(step, last, direction, memory, packed + (rest - begin), rest, end);
  }
}

}  // namespace

void Plan::run(Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end) const {
  if (begin < end) run_range(*root, direction, memory, packed, begin, end);
}

}  // namespace typeflat::detail
