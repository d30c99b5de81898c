#include "sorted.hpp"

#include "normalise.hpp"
#include "radix_sort.hpp"
#include "seek.hpp"
#include "segments.hpp"
#include "sorted_cells.hpp"

namespace typeflat::detail {

std::unique_ptr<Sorted> sort_request(const Node& request) {
  if (auto cells = sort_cells(request)) return cells;
  struct Run {
    int64_t offset;
    int64_t length;
    int64_t position;
  };
  Array<Run> runs(checked_list_size(request.segments));
  std::array<Segment, 256> batch;
  for (int64_t position = 0, next = 0, filled = 0; next < request.size;) {
    for (const auto [offset, length] : std::span(batch.data(), next_segments(request, 0, next, batch))) {
      runs[filled++] = {offset, length, std::exchange(position, position + length)};
    }
  }
  radix_sort(runs, [lower = request.lower](const Run& run) { return as_size(run.offset - lower); });

  auto sorted = std::make_unique<Sorted>();
  int64_t covered = request.lower;
  const auto new_part = [&](int64_t i) {
    const int64_t start = std::max(runs[i].offset, covered);
    if (runs[i].offset < covered && !sorted->overlap) sorted->overlap = runs[i].offset;
    covered = std::max(covered, runs[i].offset + runs[i].length);
    return Segment{start, covered - start};
  };
  sorted->file = make_runs(runs.size(), new_part, Basic::Byte).node;
  if (!sorted->overlap) {
    sorted->permutation = make_layout(make_runs(
        runs.size(), [&](int64_t i) { return Segment{runs[i].position, runs[i].length}; }, Basic::Byte));
    return sorted;
  }
  sorted->runs = Array<Sorted::Run>(runs.size());
  const Placed file{request.lower, sorted->file};
  for (int64_t i = 0, reach = 0; i < runs.size(); ++i) {
    const int64_t place = position_at(file, runs[i].offset);
    reach = std::max(reach, place + runs[i].length);
    sorted->runs[i] = {place, runs[i].length, runs[i].position, reach};
  }
  return sorted;
}

}  // namespace typeflat::detail
