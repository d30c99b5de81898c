#include "window_reader.hpp"

#include "stopwatch.hpp"

namespace typeflat::detail {

int64_t WindowReader::read(std::span<Share> shares, int64_t read_until) {
  const Hull hull(shares);
  int64_t end = INT64_MAX;
  read_until_ = read_until;
  for_each_cluster(shares, hull, settings_, [&](std::span<const Share> cluster, const Hull& own) {
    if (end == INT64_MAX) end = read_cluster(cluster, own);
  });
  if (end == INT64_MAX) return end;
  for (Share& share : shares) share.stretch = share.stretch.below(end);
  return end;
}

int64_t WindowReader::read_cluster(std::span<const Share> shares, const Hull& hull) {
  const bool is_filled = shares.size() > 1 && hull.bytes >= hull.range.size();
  const Estimates estimates = estimate(Read, hull.load(), shares.size() > 1 ? INT64_MAX : 0, settings_);
  const bool sieves_if_cold =
      estimates[Sieve] != Estimates::forever && hull.range.size() / hull.runs < thresholds::widest_cold_sieve;
  if (is_filled || estimates.cheapest() == Sieve || (is_cold_ && sieves_if_cold))
    return read_by_sieve(shares, hull);
  const std::optional<int64_t> end = read_by_run(shares, sieves_if_cold);
  return end ? *end : read_by_sieve(shares, hull);
}

int64_t WindowReader::read_by_sieve(std::span<const Share> shares, const Hull& hull) {
  // The kernel reads ahead best where no page is left out.
  const int64_t gap = hull.range.lower - sieved_until_;
  const bool goes_on =
      settings_.is_local && sieved_until_ > 0 && gap > 0 && gap < thresholds::widest_cold_sieve;
  const Range range{goes_on ? sieved_until_ : hull.range.lower, hull.range.upper};
  sieved_until_ = range.upper;
  std::byte* const window = window_.make_room(range.size());
  const int64_t end = range.lower + read(range, window);
  const Stopwatch watch(report_.copy_seconds);
  for (const Share& share : shares) share.stretch.below(end).gather(window, range.lower, share.packed);
  return end < range.upper ? end : INT64_MAX;
}

std::optional<int64_t> WindowReader::read_by_run(std::span<const Share> shares, bool stops_if_cold) {
  int64_t end = INT64_MAX;
  using Clock = std::chrono::steady_clock;
  Clock::time_point before = Clock::now();
  for (const Share& share : shares) {
    Stretch coming = share.stretch;
    coming.end = std::max(coming.end, read_until_);
    share.for_each_run([&](int64_t offset, std::byte* data, int64_t length) {
      if (offset >= end || (is_cold_ && stops_if_cold)) return;
      if (const int64_t held = read({offset, offset + length}, data); held < length) end = offset + held;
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
