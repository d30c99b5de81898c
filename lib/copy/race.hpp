#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace typeflat::detail {

/// Finds the fastest of a few ways to do the same work, by timing each on a share of the work itself. The
/// winner does all of it for a long while, and then the race is run again. Threads never wait: one times, and
/// the others use the last winner.
class Race {
 public:
  static constexpr std::size_t most_entrants = 16;

  /// `entrants` has a bit for each. A trial is `trial_size` bytes of work, over as many calls as that takes.
  void enter(unsigned entrants, std::size_t favourite, std::int64_t trial_size);

  /// Calls `work(entrant, from, to)` for consecutive parts of [begin, end).
  template <class Work>
  void run(std::int64_t begin, std::int64_t end, Work work) {
    const std::int64_t rest = rest_.load(std::memory_order_relaxed);
    if (rest > 0) {
      rest_.store(rest - (end - begin), std::memory_order_relaxed);
    } else if (!is_timing_.test_and_set(std::memory_order_acquire)) {
      while (begin < end && rest_.load(std::memory_order_relaxed) <= 0) {
        const std::int64_t next = end - begin < 2 * trial_size_ ? end : begin + trial_size_;
        const auto start = std::chrono::steady_clock::now();
        work(runner_, begin, next);
        record(next - begin, std::chrono::steady_clock::now() - start);
        begin = next;
      }
      is_timing_.clear(std::memory_order_release);
    }
    if (begin < end) work(winner_.load(std::memory_order_relaxed), begin, end);
  }

 private:
  static constexpr std::size_t rounds = 5;

  void start();
  void record(std::int64_t size, std::chrono::duration<double> time);
  void end_round();

  std::atomic<std::size_t> winner_ = 0;
  std::atomic<std::int64_t> rest_ = 0;  ///< The work before the next race.
  std::atomic_flag is_timing_;
  unsigned entrants_ = 0;
  std::int64_t trial_size_ = 0;
  std::int64_t rest_per_race_ = 0;

  unsigned running_ = 0;
  std::size_t runner_ = 0;
  std::size_t round_ = 0;
  std::int64_t trial_done_ = 0;
  double trial_seconds_ = 0;
  std::int64_t race_done_ = 0;
  std::array<std::array<float, rounds>, most_entrants> costs_{};  ///< Seconds a byte, rising.
};

}  // namespace typeflat::detail
