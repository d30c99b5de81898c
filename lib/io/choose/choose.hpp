#pragma once

#include <limits>

#include "overview.hpp"
#include "settings.hpp"

// Pure functions that weigh the ways of moving data.
namespace typeflat::detail {

enum class Route : std::uint8_t {
  Direct,    ///< Each rank for itself.
  Gather,    ///< Through the first rank, in one message each way.
  TwoPhase,  ///< Through aggregators, a window at a time.
};

struct Choice {
  Route route;
  const char* reason;
};

/// The same on every rank.
Choice choose_route(Flow flow, const Overview& overview, const Settings& settings, bool is_atomic = false);

/// Whether two-phase aggregators let the ranks take their bytes straight from the windows.
bool shares_windows(Flow flow, const Overview& overview, const Settings& settings);

/// The nanoseconds that the requests would take if each rank moved its own.
double direct_cost(Flow flow, const Overview& overview, const Settings& settings);

/// Whether one rank's request is so large, and its runs so long, that other ranks could add little.
bool is_best_alone(Flow flow, const Overview& own, const Settings& settings);

/// Whether the aggregators of a split read fetch their domains in the background.
bool is_worth_prefetching(const Overview& overview, const Settings& settings);

/// Whether ranks may as well do writes that they hold by themselves, while the program computes.
bool is_bearable_alone(const Overview& held, const Settings& settings);

/// Whether a write behind waits to be merged with later ones. `held` includes the `latest`.
bool is_worth_holding(const Overview& latest, const Overview& held, const Settings& settings);

/// Runs that lie within a span of the file.
struct Load {
  int64_t bytes = 0;
  int64_t runs = 0;
  int64_t span = 0;
};

/// Whether the gaps are, on average, small enough to be sieved.
bool has_small_gaps(const Load& load, const Settings& settings);

enum Method : std::uint8_t {
  ByRun,  ///< One call a run.
  Sieve,  ///< The whole span is read, and for a write then changed and written back.
  Map,    ///< An exact write through a mapping.
};
inline constexpr std::size_t methods = 3;

/// What each method would take. One that is not allowed takes forever.
struct Estimates {
  static constexpr double forever = std::numeric_limits<double>::infinity();
  std::array<double, methods> nanoseconds{forever, forever, forever};

  double operator[](Method method) const { return nanoseconds[method]; }
  [[nodiscard]] Method cheapest() const {
    return static_cast<Method>(std::ranges::min_element(nanoseconds) - nanoseconds.begin());
  }
  [[nodiscard]] double least() const { return std::ranges::min(nanoseconds); }
  [[nodiscard]] Estimates without(Method method) const {
    Estimates rest = *this;
    rest.nanoseconds[method] = forever;
    return rest;
  }
};

/// For one window. A write rewrites gaps only if its runs are at most `widest_sieve` apart. A read that is
/// that close is sieved whatever the hints say, as in ROMIO's aggregators.
Estimates estimate(Flow flow, const Load& load, int64_t widest_sieve, const Settings& settings);

/// The most runs in `load`'s span for which one write each could be the cheapest way.
int64_t most_runs_written_singly(const Load& load, int64_t widest_sieve, const Settings& settings);

/// Whether reading `load` run by run took so long that its pages cannot have been in the page cache.
bool seems_cold(const Load& load, std::chrono::nanoseconds taken, const Settings& settings);

}  // namespace typeflat::detail
