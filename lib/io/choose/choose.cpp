#include "choose.hpp"

#include <bit>

namespace typeflat::detail {
namespace {

double real(int64_t value) { return static_cast<double>(value); }

double by_run(Flow flow, const Load& load, const StorageModel& storage) {
  return (real(load.runs) * storage.call[flow]) + (real(load.bytes) * storage.byte[flow]);
}

/// What a lock around exact writes adds.
double locking(const StorageModel& storage) { return (2 * storage.lock) + storage.settle; }

double sieving(Flow flow, const Load& load, int64_t windows, const StorageModel& storage) {
  const double reading = by_run(Read, {load.span, windows}, storage);
  if (flow == Read) return reading;
  // An exact write takes a lock too, but only one.
  const double locks = (real(windows) * storage.lock) + (real(windows - 1) * locking(storage));
  return reading + by_run(Write, {load.span, windows}, storage) + locks;
}

double mapping(const Load& load, int64_t windows, const StorageModel& storage) {
  const int64_t pages =
      std::min((load.span / thresholds::page_size) + 1, load.runs + (load.bytes / thresholds::page_size));
  return (real(windows) * (thresholds::mapping_cost + storage.call[Write])) +
         (real(pages) * thresholds::mapped_page_cost) + (real(load.runs) * thresholds::mapped_run_cost) +
         (real(load.bytes) * storage.byte[Write]);
}

/// For a load that `ranks` ranks move in separate calls.
Estimates estimate_for(int64_t ranks, Flow flow, const Load& load, int64_t widest_sieve,
                       const Settings& settings) {
  Estimates estimates;
  estimates.nanoseconds[ByRun] = by_run(flow, load, settings.storage);
  if (load.runs <= ranks) return estimates;
  const int64_t windows = std::max(divide_up(load.span, settings.window), ranks);
  const int64_t stride = divide_up(load.span, load.runs);
  const bool is_allowed = stride <= widest_sieve || (flow == Read && settings.sieve[Read] != Hints::Disable);
  if (is_allowed && has_small_gaps(load, settings)) {
    estimates.nanoseconds[Sieve] = sieving(flow, load, windows, settings.storage);
    if (settings.sieve[flow] == Hints::Enable) return estimates.without(ByRun);
  }
  if (flow == Write && settings.may_map)
    estimates.nanoseconds[Map] = mapping(load, windows, settings.storage);
  return estimates;
}

/// Of the file calls, once `aggregators` ranks hold the data.
double merged_cost(Flow flow, const Overview& overview, int64_t aggregators, const Settings& settings) {
  const StorageModel& storage = settings.storage;
  if (overview.seems_dense()) {
    const int64_t calls = std::max(divide_up(overview.span(), settings.window), aggregators);
    return by_run(flow, {overview.span(), calls}, storage) +
           (flow == Write ? real(aggregators) * storage.settle : 0);
  }
  Load load{overview.bytes.value, overview.runs.value, overview.span()};
  if (!overview.are_apart()) {
    // At least two ranks share some span. Where calls are dear, it is worth hoping that their runs touch.
    load.span = std::min(load.span, overview.spans.value / 2);
    if (!settings.is_local)
      load.runs = divide_up(load.runs, overview.spans.value / std::max<int64_t>(load.span, 1));
  }
  return estimate_for(aggregators, flow, load, flow == Write ? settings.widest_sieve_together : INT64_MAX,
                      settings)
             .least() +
         (flow == Write ? real(aggregators) * locking(storage) : 0);
}

}  // namespace

bool has_small_gaps(const Load& load, const Settings& settings) {
  return (load.span - load.bytes) / load.runs < 2 * settings.storage.large_gap;
}

Estimates estimate(Flow flow, const Load& load, int64_t widest_sieve, const Settings& settings) {
  return estimate_for(1, flow, load, widest_sieve, settings);
}

int64_t most_runs_written_singly(const Load& load, int64_t widest_sieve, const Settings& settings) {
  const double otherwise = estimate(Write, load, widest_sieve, settings).without(ByRun).least();
  return static_cast<int64_t>(std::min(otherwise / settings.storage.call[Write], real(load.runs))) + 1;
}

bool seems_cold(const Load& load, std::chrono::nanoseconds taken, const Settings& settings) {
  const double usual = by_run(Read, load, settings.storage);
  return settings.storage.has_disk &&
         real((taken - thresholds::cold_read).count()) > thresholds::cold_slowness * usual;
}

double direct_cost(Flow flow, const Overview& overview, const Settings& settings) {
  const Load load{overview.bytes.value, overview.runs.value, overview.spans.value};
  const bool locks = flow == Write && overview.has_gaps_in_a_request();
  return estimate_for(overview.holders.value, flow, load, flow == Write ? settings.widest_sieve_together : 0,
                      settings)
             .least() +
         (locks ? real(overview.holders.value) * locking(settings.storage) : 0);
}

bool shares_windows(Flow flow, const Overview& overview, const Settings& settings) {
  return flow == Read && overview.seems_dense() && settings.topology->nodes() == 1;
}

bool is_best_alone(Flow flow, const Overview& own, const Settings& settings) {
  const double contiguous = by_run(flow, {own.bytes.value, 1}, settings.storage);
  return own.bytes.value >= thresholds::least_unmerged &&
         direct_cost(flow, own, settings) <= thresholds::most_overhead_alone * contiguous;
}

bool is_worth_prefetching(const Overview& overview, const Settings& settings) {
  return !settings.is_local && overview.seems_dense() &&
         overview.bytes.value / overview.holders.value >= thresholds::least_unmerged;
}

bool is_bearable_alone(const Overview& held, const Settings& settings) {
  const double contiguous = by_run(Write, {held.bytes.value, 1}, settings.storage);
  return direct_cost(Write, held, settings) <= thresholds::most_overhead_behind * contiguous ||
         choose_route(Write, held, settings).route != Route::TwoPhase;
}

bool is_worth_holding(const Overview& latest, const Overview& held, const Settings& settings) {
  if (latest.bytes.value == 0) return true;
  if (!held.seems_dense()) return latest.bytes.value / latest.runs.value < thresholds::least_unmerged;
  const bool fills_a_round = held.bytes.value / settings.aggregators >= settings.least_round;
  return latest.bytes.value / latest.holders.value < thresholds::least_unmerged &&
         (!fills_a_round || is_bearable_alone(held, settings));
}

Choice choose_route(Flow flow, const Overview& overview, const Settings& settings, bool is_atomic) {
  // An exchange is atomic without locks, unless another thread cuts in or a cache is stale.
  if (is_atomic && (settings.has_threads || settings.caches_reads)) return {Route::Direct, "atomic mode"};
  const int64_t bytes = overview.bytes.value;
  // An aggregator's cache may lack what the rank that it serves has just written.
  const bool may_read_stale = flow == Read && settings.caches_reads && overview.has_written.value;
  if (bytes == 0) return {Route::Direct, "no data"};
  if (settings.exchange[flow] == Hints::Disable) return {Route::Direct, "a hint forbids the exchange"};
  if (may_read_stale) return {Route::Direct, "other ranks' caches may be stale"};
  const bool is_small =
      std::max(bytes, overview.span()) <= std::min(thresholds::most_gathered, settings.window);
  if (settings.exchange[flow] == Hints::Enable) return {Route::TwoPhase, "a hint demands the exchange"};
  // A rank whose data another has written must drop its cache before it reads.
  const bool suits_cache = !settings.caches_reads || flow == Read || overview.has_gaps_in_a_request();
  if (overview.holders.value == 1) return {Route::Direct, "one rank has all the data"};
  if (!suits_cache) return {Route::Direct, "an exchange would leave caches stale"};

  const NetworkModel& network = settings.network;
  const int ranks = settings.topology->ranks();
  // Costs are summed over ranks. Writes to one local file take turns, so each rank's copying hides behind
  // them.
  const bool is_hidden = flow == Write && settings.is_local && !is_small;
  const double moving = real(bytes) * network.byte / (is_hidden ? ranks : 1);
  const double direct = thresholds::most_of_direct * direct_cost(flow, overview, settings);
  // Local reads run side by side, so a wait is lost on every rank.
  const double waiters = flow == Read && settings.is_local ? ranks : 1;
  if (is_small && ranks <= thresholds::most_ranks_gathered) {
    const double gather =
        merged_cost(flow, overview, 1, settings) + moving + (2 * (ranks - 1) * network.message);
    if (gather * waiters < direct) return {Route::Gather, "small pieces, gathered by one rank"};
  }
  const bool is_shared = shares_windows(flow, overview, settings);
  if (!is_shared && bytes / thresholds::most_copies_exchanged > overview.span())
    return {Route::Direct, "many ranks have the same bytes"};
  const int64_t aggregators =
      std::clamp<int64_t>(overview.span() / settings.storage.least_domain, 1, settings.aggregators);
  const double steps = thresholds::steps_of_two_phase * static_cast<double>(std::bit_width(as_size(ranks)));
  const double messages = (steps * waiters) + real(overview.holders.value);
  // Long runs are read straight into the caller's memory, and a window adds a copy.
  const double copying_a_run = real(bytes / overview.runs.value) * settings.storage.byte[Read];
  const bool is_sieved_anyway =
      overview.has_gaps_in_a_request() && copying_a_run < settings.storage.call[Read];
  const double sharing = real(bytes) * (is_sieved_anyway ? thresholds::shared_window_byte : network.byte);
  const double two_phase = merged_cost(flow, overview, aggregators, settings) +
                           (is_shared ? sharing : moving) + (messages * network.message);
  if (two_phase < direct) return {Route::TwoPhase, "merging the ranks' runs saves file calls"};
  return {Route::Direct, "an exchange would cost more than it saves"};
}

}  // namespace typeflat::detail
