#include <cstring>

#include "plan.hpp"
#include "walk.hpp"

// Cuts a byte range into whole units, which go to a kernel, and at most two partial ones at each level.
namespace typeflat::detail {
namespace {

void run_range(const Step& step, Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end);

int64_t position_of(const Step& step, int64_t unit) {
  if (step.unit_size != 0) return unit * step.unit_size;
  return unit == 0 ? 0 : step.ends[unit - 1];
}

int64_t unit_at(const Step& step, int64_t position) {
  if (step.unit_size != 0) return position / step.unit_size;
  return std::upper_bound(step.ends, step.ends + step.units, position) - step.ends;
}

void copy_runs(const Node& node, Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end) {
  int64_t left = end - begin;
  auto copy = [&](const StridedRuns& runs) {
    for (int64_t i = 0; i < runs.count && left > 0; ++i) {
      std::byte* const run = memory + runs.offset + (i * runs.stride);
      const int64_t length = std::min(runs.length, left);
      std::memcpy(direction == Pack ? packed : run, direction == Pack ? run : packed, as_size(length));
      packed += length;
      left -= length;
    }
    return left > 0;
  };
  walk(node, 0, begin, copy);
}

void run_inside(const Step& step, int64_t unit, Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end) {
  const int64_t start = position_of(step, unit);
  const Step* const inner = step.entries.empty() ? step.inner : step.entries[as_size(unit)].step;
  if (inner != nullptr) {
    const int64_t offset = step.body ? unit * step.stride : step.list->offsets[unit];
    run_range(*inner, direction, memory + offset, packed, begin - start, end - start);
  } else if (step.body) {
    copy_runs(*step.body, direction, memory + (unit * step.stride), packed, begin - start, end - start);
  } else {
    copy_runs(*step.list, direction, memory, packed, begin, end);
  }
}

void run_range(const Step& step, Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end) {
  int64_t first = unit_at(step, begin);
  const int64_t last = unit_at(step, end);
  if (first == last) return run_inside(step, first, direction, memory, packed, begin, end);
  if (position_of(step, first) < begin) {
    run_inside(step, first, direction, memory, packed, begin, position_of(step, first + 1));
    ++first;
  }
  if (first < last) step.run(direction, memory, packed + (position_of(step, first) - begin), first, last - first);
  if (const int64_t rest = position_of(step, last); rest < end) {
    run_inside(step, last, direction, memory, packed + (rest - begin), rest, end);
  }
}

}  // namespace

void Plan::run(Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end) const {
  if (begin < end) run_range(*root, direction, memory, packed, begin, end);
}

}  // namespace typeflat::detail
