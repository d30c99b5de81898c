#include "windows.hpp"

#include "choose/experience.hpp"
#include "stopwatch.hpp"

namespace typeflat::detail {
namespace {

using Clock = std::chrono::steady_clock;

bool is_one_run(std::span<const Share> shares, const Hull& hull) {
  return shares.size() == 1 && hull.runs == 1;
}

thread_local Experience experience;

}  // namespace

// Looking for clusters costs about as much as a call to the page cache.
bool Windows::is_sparse(const Hull& hull) const {
  return settings_.is_local &&
         (hull.range.size() - hull.bytes) / hull.runs >= 2 * settings_.storage.large_gap;
}

/// Calls `move(method)`, which returns whether it could use that method.
template <class Move>
void Windows::move_cheaply(Flow flow, const Estimates& estimates, const Hull& hull, Move move) {
  const bool has_choice = estimates.without(estimates.cheapest()).least() != Estimates::forever;
  if (!has_choice || !settings_.is_local || hull.range.size() < thresholds::least_timed) {
    move(estimates.cheapest());
    return;
  }
  const Method method = experience.pick(flow, estimates);
  const Clock::time_point start = Clock::now();
  if (!move(method)) return;
  experience.note(flow, method, estimates[method],
                  std::chrono::duration<double, std::nano>(Clock::now() - start).count());
}

/// Calls `visit(shares, hull)` on the parts between the bounds of windows and large gaps.
template <class Visit>
void Windows::for_each_cluster(std::span<const Share> shares, const Hull& hull, Visit visit) {
  const int64_t window = settings_.window;
  const auto end_of_first = [&](std::span<const Share> rest, Hull left) {
    if (left.range.size() > window && left.runs > 1)
      left.range.upper = left.range.lower + (window - (left.range.lower % window));
    return is_sparse(hull) ? left.range.upper
                           : first_large_gap(rest, left.range, settings_.storage.large_gap);
  };
  const bool has_no_large_gap = hull.range.size() - hull.bytes < settings_.storage.large_gap;
  if (hull.runs == 1 || (has_no_large_gap && hull.range.size() <= window) ||
      end_of_first(shares, hull) == hull.range.upper)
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
    visit(std::span<const Share>(cluster), Hull(cluster));
  }
}

template <class Store>
void Windows::exactly(Range range, Store store) {
  if (manners_.has_gaps && !exact_) exact_ = locks_.for_exact(locked_);
  if (exact_) return store();
  Locks::Hold hold = locks_.for_whole(range, manners_.announce);
  store();
  hold.release();
}

void Windows::scatter(std::span<const Share> shares, const Hull& hull) {
  std::byte* const window = window_.make_room(hull.range.size());
  const Stopwatch watch(report_.copy_seconds);
  for (const Share& share : shares) share.stretch.scatter(share.packed, window, hull.range.lower);
}

void Windows::write_range(Range range, const Hull& hull) {
  storage_.write(range.lower, window_.data() + (range.lower - hull.range.lower), range.size(), report_);
}

void Windows::write_whole(std::span<const Share> shares, const Hull& hull) {
  if (shares.size() > 1) scatter(shares, hull);
  const std::byte* const data = shares.size() > 1 ? window_.data() : shares[0].packed;
  exactly(hull.range, [&] { storage_.write(hull.range.lower, data, hull.range.size(), report_); });
}

int64_t Windows::write(std::span<const Share> shares, bool is_known_dense) {
  const Hull hull(shares);
  locked_ = manners_.locked_at_once.value_or(hull.range);
  bool is_dense = is_known_dense || is_one_run(shares, hull);
  try {
    if (is_dense) {
      write_whole(shares, hull);
    } else {
      for_each_cluster(shares, hull, [&](std::span<const Share> cluster, const Hull& own) {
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

bool Windows::write_cluster(std::span<const Share> shares, const Hull& hull) {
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
  Estimates estimates = estimate(Write, load, manners_.widest_sieve, settings_);
  if (is_sparse(hull)) estimates = estimate(Write, load, 0, settings_);
  move_cheaply(Write, estimates, hull, [&](Method method) {
    if (method != Sieve) return write_exactly(method, shares, hull);
    const Estimates exact = estimate(Write, load, 0, settings_);
    if (rewrite(shares, hull, exact.least() - estimates[Sieve])) return true;
    write_exactly(exact.cheapest(), shares, hull);
    return false;
  });
  return false;
}

bool Windows::write_exactly(Method method, std::span<const Share> shares, const Hull& hull) {
  if (!exact_) exact_ = locks_.for_exact(locked_);
  if (method == Map && storage_.write_mapped(shares, hull.range, report_)) return true;
  write_by_run(shares, hull);
  return method == ByRun;
}

bool Windows::rewrite(std::span<const Share> shares, const Hull& hull, double nanoseconds_saved) {
  const Locks::Patience worth(static_cast<int64_t>(nanoseconds_saved * thresholds::part_of_saving_waited));
  exact_.release();
  Locks::Hold hold =
      locks_.for_rewrite(hull.range, std::min<Locks::Patience>(worth, thresholds::longest_wait_for_writers));
  if (!hold) return false;
  bool is_empty = hull.range.size() >= thresholds::least_timed && storage_.driver().is_hole(hull.range);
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

void Windows::write_by_run(std::span<const Share> shares, const Hull& hull) {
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

void Windows::read(std::span<Share> shares, int64_t read_until) {
  const Hull hull(shares);
  int64_t end = INT64_MAX;
  read_until_ = read_until;
  for_each_cluster(shares, hull, [&](std::span<const Share> cluster, const Hull& own) {
    if (end == INT64_MAX) end = read_cluster(cluster, own);
  });
  if (end == INT64_MAX) return;
  for (Share& share : shares) share.stretch = share.stretch.below(end);
}

int64_t Windows::read_cluster(std::span<const Share> shares, const Hull& hull) {
  // Requests that fill their span are no sieving, whatever the hints say of that.
  const bool is_filled = shares.size() > 1 && hull.bytes >= hull.range.size();
  const Estimates estimates = estimate(Read, hull.load(), 0, settings_);
  const bool sieves_if_cold =
      estimates[Sieve] != Estimates::forever && hull.range.size() / hull.runs < thresholds::widest_cold_sieve;
  if (is_filled || (is_cold_ && sieves_if_cold)) return read_by_sieve(shares, hull);
  std::optional<int64_t> end;
  move_cheaply(Read, estimates, hull, [&](Method method) {
    end = method == Sieve ? read_by_sieve(shares, hull) : read_by_run(shares, sieves_if_cold);
    return end == INT64_MAX && !is_cold_;
  });
  return end ? *end : read_by_sieve(shares, hull);
}

int64_t Windows::read_by_sieve(std::span<const Share> shares, const Hull& hull) {
  // The kernel reads ahead best where no page is left out.
  const int64_t gap = hull.range.lower - sieved_until_;
  const bool goes_on =
      settings_.is_local && sieved_until_ > 0 && gap > 0 && gap < thresholds::widest_cold_sieve;
  const Range range{goes_on ? sieved_until_ : hull.range.lower, hull.range.upper};
  sieved_until_ = range.upper;
  std::byte* const window = window_.make_room(range.size());
  const int64_t end = range.lower + storage_.read(range.lower, window, range.size(), report_);
  const Stopwatch watch(report_.copy_seconds);
  for (const Share& share : shares) share.stretch.below(end).gather(window, range.lower, share.packed);
  return end < range.upper ? end : INT64_MAX;
}

std::optional<int64_t> Windows::read_by_run(std::span<const Share> shares, bool stops_if_cold) {
  int64_t end = INT64_MAX;
  Clock::time_point before = Clock::now();
  for (const Share& share : shares) {
    Stretch coming = share.stretch;
    coming.end = std::max(coming.end, read_until_);
    share.for_each_run([&](int64_t offset, std::byte* data, int64_t length) {
      if (offset >= end || (is_cold_ && stops_if_cold)) return;
      if (const int64_t held = storage_.read(offset, data, length, report_); held < length)
        end = offset + held;
      coming.begin += length;
      const Clock::time_point after = Clock::now();
      if (!seems_cold({length, 1}, after - std::exchange(before, after), settings_)) return;
      is_cold_ = true;
      if (!stops_if_cold) read_ahead_.ask(coming);
      before = Clock::now();
    });
  }
  return is_cold_ && stops_if_cold ? std::nullopt : std::optional(end);
}

}  // namespace typeflat::detail
