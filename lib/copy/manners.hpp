#pragma once

#include "plan.hpp"

namespace typeflat::detail {

/// Ways to treat the memory system. Which is fastest differs between processors, and with what is cached.
enum class Manner : std::uint8_t {
  Plain,
  Simple,        ///< As an MPI would: no tiles, and one run an iteration.
  PrefetchNear,  ///< Into the first-level cache.
  PrefetchFar,   ///< Into the second, which can have many more misses in flight.
  StreamNear,    ///< Like the two above, with stores that bypass the caches.
  StreamFar,
};

constexpr bool is_near(Manner manner) {
  return manner == Manner::PrefetchNear || manner == Manner::StreamNear;
}
constexpr bool streams(Manner manner) { return manner >= Manner::StreamNear; }

/// Whether a loop's runs fall into so few sets of the first-level cache that they evict each other.
bool crowds_cache_sets(const StridedStep& step);

/// A tree that copies what `root` does, in `manner`, and shares its tables. Is `root` if no step can.
/// `pace` is for the runs that crowd the cache sets, in the simple manner.
const Step& in_manner(const Step& root, Manner manner, Pace pace, StepStore& steps);

/// The least piece of a copy that keeps the benefit of its steps that reorder.
int64_t least_piece(const Step& root);

}  // namespace typeflat::detail
