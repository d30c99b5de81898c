#include "coverage.hpp"

#include <cstring>

namespace typeflat::detail {
namespace {

/// Joins ranges that touch, which come by rising start, and passes them on.
class Joiner {
 public:
  Joiner(int64_t start, const std::function<bool(Range)>& visit) : open_{start, start}, visit_(visit) {}

  /// Returns false once the visitor has had enough.
  bool add(Range range) {
    if (range.lower > open_.upper) return visit_(std::exchange(open_, range));
    open_.upper = std::max(open_.upper, range.upper);
    return true;
  }
  void finish() { visit_(open_); }

 private:
  Range open_;
  const std::function<bool(Range)>& visit_;
};

void cover_by_list(std::span<const Share> shares, const Hull& hull, Joiner& joiner) {
  std::vector<Range> runs;
  runs.reserve(as_size(hull.runs));
  for (const Share& share : shares)
    share.for_each_run(
        [&](int64_t offset, std::byte*, int64_t length) { runs.push_back({offset, offset + length}); });
  std::ranges::stable_sort(runs, {}, &Range::lower);
  if (std::ranges::all_of(runs, [&](Range run) { return joiner.add(run); })) joiner.finish();
}

void cover_by_marks(std::span<const Share> shares, const Hull& hull, Joiner& joiner) {
  using Marks = std::array<std::byte, thresholds::bytes_marked_at_once>;
  static const Marks ones = [] {
    Marks all;
    all.fill(std::byte{1});
    return all;
  }();
  Array<std::byte> marks(std::min(std::ssize(ones), hull.range.size()));
  std::vector<Share> rest(shares.begin(), shares.end());
  for (int64_t lower = hull.range.lower, size = 0; lower < hull.range.upper; lower += size) {
    size = std::min(marks.size(), hull.range.upper - lower);
    std::memset(marks.data(), 0, as_size(size));
    for (Share& share : rest)
      share.stretch.take_below(lower + size).scatter(ones.data(), marks.data(), lower);
    const auto find = [&](int64_t from, int value) {
      const void* const found = std::memchr(marks.data() + from, value, as_size(size - from));
      return found != nullptr ? static_cast<const std::byte*>(found) - marks.data() : size;
    };
    for (int64_t start = find(0, 1), end = 0; start < size; start = find(end, 1)) {
      end = find(start, 0);
      if (!joiner.add({lower + start, lower + end})) return;
    }
  }
  joiner.finish();
}

/// An offset inside the shares' first gap of at least `gap` bytes, or else the end of `range`. It may miss a
/// gap of less than twice that.
int64_t first_large_gap(std::span<const Share> shares, Range range, int64_t gap) {
  for (int64_t held = range.lower; range.upper - held > gap;) {
    const int64_t probe = held + gap;
    held = range.upper;
    for (const Share& share : shares) {
      if (const Stretch rest = share.stretch.from(probe); !rest.empty()) held = std::min(held, rest.lower());
      if (held - probe < gap) break;
    }
    if (held - probe >= gap) return probe;
  }
  return range.upper;
}

}  // namespace

Hull::Hull(std::span<const Share> shares) {
  for (const Share& share : shares) {
    const Range own = share.stretch.hull();
    range = {std::min(range.lower, own.lower), std::max(range.upper, own.upper)};
    bytes += share.stretch.size();
    runs += own.size() == share.stretch.size() ? 1 : share.stretch.runs();
  }
}

void for_each_covered(std::span<const Share> shares, const Hull& hull,
                      const std::function<bool(Range)>& visit) {
  Joiner joiner(hull.range.lower, visit);
  const bool has_few_runs =
      hull.runs <= std::ssize(shares) + (hull.range.size() / thresholds::least_stride_listed);
  (has_few_runs ? cover_by_list : cover_by_marks)(shares, hull, joiner);
}

void for_each_cluster(std::span<const Share> shares, const Hull& hull, const Settings& settings,
                      const std::function<void(std::span<const Share>, const Hull&)>& visit) {
  const int64_t window = settings.window;
  const int64_t gap = settings.storage.large_gap;
  const auto end_of_first = [&](std::span<const Share> rest, Hull left) {
    if (left.range.size() > window && left.runs > 1)
      left.range.upper = left.range.lower + (window - (left.range.lower % window));
    return first_large_gap(rest, left.range, gap);
  };
  const bool is_one_cluster =
      hull.runs == 1 || (hull.range.size() - hull.bytes < gap && hull.range.size() <= window);
  // Such runs go one by one, and looking for clusters would cost as much as a call to the page cache.
  const bool is_sparse = settings.is_local && !has_small_gaps(hull.load(), settings);
  if (is_one_cluster || is_sparse || end_of_first(shares, hull) == hull.range.upper)
    return visit(shares, hull);
  std::vector<Share> rest(shares.begin(), shares.end());
  std::vector<Share> cluster;
  while (!rest.empty()) {
    const int64_t end = end_of_first(rest, Hull(rest));
    cluster.clear();
    for (Share& share : rest) {
      if (const Share part = share.take_below(end); !part.stretch.empty()) cluster.push_back(part);
    }
    std::erase_if(rest, [](const Share& share) { return share.stretch.empty(); });
    visit(cluster, Hull(cluster));
  }
}

}  // namespace typeflat::detail
