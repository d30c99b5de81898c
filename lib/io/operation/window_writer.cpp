#include "window_writer.hpp"

#include "stopwatch.hpp"

namespace typeflat::detail {

template <class Store>
void WindowWriter::exactly(Range range, Store store) {
  if (manners_.has_gaps && !exact_) exact_ = locks_.for_exact(locked_);
  if (exact_) return store();
  Locks::Hold hold = locks_.for_whole(range, manners_.announce);
  store();
  hold.release();
}

void WindowWriter::scatter(std::span<const Share> shares, const Hull& hull) {
  std::byte* const window = window_.make_room(hull.range.size());
  const Stopwatch watch(report_.copy_seconds);
  for (const Share& share : shares) share.stretch.scatter(share.packed, window, hull.range.lower);
}

void WindowWriter::write_range(Range range, const Hull& hull) {
  storage_.write(range.lower, window_.data() + (range.lower - hull.range.lower), range.size(), report_);
}

void WindowWriter::write_whole(std::span<const Share> shares, const Hull& hull) {
  if (shares.size() > 1) scatter(shares, hull);
  const std::byte* const data = shares.size() > 1 ? window_.data() : shares[0].packed;
  exactly(hull.range, [&] { storage_.write(hull.range.lower, data, hull.range.size(), report_); });
}

int64_t WindowWriter::write(std::span<const Share> shares, bool is_known_dense) {
  const Hull hull(shares);
  locked_ = manners_.locked_at_once.value_or(hull.range);
  bool is_dense = is_known_dense || hull.runs == 1;
  try {
    if (is_dense) {
      write_whole(shares, hull);
    } else {
      for_each_cluster(shares, hull, settings_, [&](std::span<const Share> cluster, const Hull& own) {
        is_dense = write_cluster(cluster, own) && own.range.size() == hull.range.size();
      });
    }
  } catch (...) {
    exact_ = {};
    throw;
  }
  if (!manners_.locked_at_once) exact_.release();
  return is_dense ? hull.range.size() : 0;
}

bool WindowWriter::write_cluster(std::span<const Share> shares, const Hull& hull) {
  Load load = hull.load();
  if (shares.size() > 1) {
    // The ranks' runs may touch. They are counted only for as long as that could change the method.
    const Stopwatch watch(report_.copy_seconds);
    const int64_t most = most_runs_written_singly(load, manners_.widest_sieve, settings_);
    int64_t joined = 0;
    for_each_covered(shares, hull, [&](Range) { return ++joined <= most; });
    if (joined <= most) load.runs = joined;
  }
  if (load.runs == 1) {
    write_whole(shares, hull);
    return true;
  }
  const Estimates allowed = estimate(Write, load, manners_.widest_sieve, settings_);
  const Estimates exact = estimate(Write, load, 0, settings_);
  if (allowed.cheapest() == Sieve && rewrite(shares, hull, exact.least() - allowed.least())) return false;
  if (!exact_) exact_ = locks_.for_exact(locked_);
  if (exact.cheapest() != Map || !storage_.write_mapped(shares, hull.range, report_))
    write_by_run(shares, hull);
  return false;
}

bool WindowWriter::rewrite(std::span<const Share> shares, const Hull& hull, double nanoseconds_saved) {
  const Locks::Patience worth(static_cast<int64_t>(nanoseconds_saved * thresholds::part_of_saving_waited));
  exact_.release();
  Locks::Hold hold =
      locks_.for_rewrite(hull.range, std::min<Locks::Patience>(worth, thresholds::longest_wait_for_writers));
  if (!hold) return false;
  bool is_empty = hull.range.size() >= thresholds::least_asked_hole && storage_.driver().is_hole(hull.range);
  if (is_empty) storage_.driver().reserve(hull.range);
  const int64_t part =
      shares.size() > 1 ? settings_.least_round : std::max(thresholds::part_rewritten, settings_.stripe);
  std::vector<Share> rest(shares.begin(), shares.end());
  for (Range range{hull.range.lower, hull.range.lower}; range.upper < hull.range.upper;
       range.lower = range.upper) {
    const int64_t left = hull.range.upper - range.lower;
    range.upper += is_empty || left <= part ? left : part - (range.lower % part);
    std::byte* const window = window_.make_room(range.size());
    const int64_t held = is_empty ? 0 : storage_.read(range.lower, window, range.size(), report_);
    is_empty = held < range.size();
    {
      const Stopwatch watch(report_.copy_seconds);
      std::fill(window + held, window + range.size(), std::byte{});
      for (Share& share : rest) {
        const Share inside = share.take_below(range.upper);
        inside.stretch.scatter(inside.packed, window, range.lower);
      }
    }
    storage_.write(range.lower, window, range.size(), report_);
  }
  hold.release();
  return true;
}

void WindowWriter::write_by_run(std::span<const Share> shares, const Hull& hull) {
  if (shares.size() > 1) {
    scatter(shares, hull);
    return for_each_covered(shares, hull, [&](Range range) {
      write_range(range, hull);
      return true;
    });
  }
  shares[0].for_each_run([&](int64_t offset, const std::byte* data, int64_t length) {
    storage_.write(offset, data, length, report_);
  });
}

}  // namespace typeflat::detail
