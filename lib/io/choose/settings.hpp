#pragma once

#include "driver/file_system.hpp"
#include "hints.hpp"
#include "thresholds.hpp"
#include "topology.hpp"

namespace typeflat::detail {

/// What the ranks found out about a file when they opened it. The same on every rank.
struct Surroundings {
  int amode = 0;
  FileSystem file_system;
  bool is_readable = true;
  std::shared_ptr<const Topology> topology;
  bool has_threads = false;  ///< Whether any rank runs under `MPI_THREAD_MULTIPLE`.
};

/// The hints, resolved against the surroundings. The same on every rank.
struct Settings {
  StorageModel storage = thresholds::local_storage;
  NetworkModel network = thresholds::within_node;
  std::shared_ptr<const Topology> topology;
  bool is_local = true;
  bool is_coherent = true;
  bool caches_reads = false;
  bool has_threads = false;
  bool may_map = false;
  bool is_exclusive = false;  ///< Whether the caller has ruled out other writers.

  /// Gaps may be rewritten between runs that are at most this far apart, on average: 0 for never.
  int64_t widest_sieve_alone = 0;
  int64_t widest_sieve_together = 0;
  /// Each a `Hints::Choice`, for a read and a write.
  std::array<int64_t, 2> exchange{};
  std::array<int64_t, 2> sieve{};

  int aggregators = 1;
  int64_t stripe = 0;
  int64_t targets = 0;  ///< That the stripes are dealt out to, or 0.
  int64_t window = 1;   ///< The most that one file call moves through a buffer.
  /// The span that an aggregator serves in one round, where requests fill it and where they hold little.
  int64_t least_round = 1;
  int64_t largest_round = 1;
  bool may_grow_rounds = false;
  int64_t behind_budget = thresholds::behind_budget;
  int64_t budget = thresholds::budget;  ///< Rounds overlap only if their buffers fit in this.
  int64_t most_staged = thresholds::most_staged;
};

Settings resolve(const Hints& hints, const Quirks& quirks, const Surroundings& surroundings);

/// The values really used. Given to another open, they ask for nothing that `hints` did not.
Hints in_force(const Hints& hints, const Settings& settings);

}  // namespace typeflat::detail
