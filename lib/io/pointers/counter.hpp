#pragma once

#include "driver/driver.hpp"
#include "shared_counters.hpp"

namespace typeflat::detail {

/// A count, from 0, that any thread of any rank can raise without the others' help.
class Counter {
 public:
  Counter() = default;
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  virtual ~Counter() = default;

  /// Returns the count before.
  virtual int64_t advance(int64_t by) = 0;
  /// Tells it a count that every rank is told, and that none has passed yet.
  virtual void learn(int64_t /*count*/) {}
  /// Whether the file must stay open on this rank while others may still count.
  [[nodiscard]] virtual bool lives_in_file() const { return false; }
};

/// Where the ranks' counter is. The root chooses, and a reduction tells the others.
struct CounterPlace {
  Highest slot{-1};   ///< In shared memory.
  Highest token{-1};  ///< Otherwise drawn at random, for a place among the locks on the file.
  auto fields() { return std::tie(slot, token); }

  static CounterPlace choose(const Group& group, SharedCounters* counters);
};

/// Collective, with the same `file_system` on every rank.
std::unique_ptr<Counter> make_counter(const CounterPlace& place, const Group& group,
                                      std::shared_ptr<SharedCounters> counters, Driver& driver,
                                      const FileSystem& file_system, bool is_writable);

}  // namespace typeflat::detail
