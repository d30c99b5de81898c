#pragma once

#include <chrono>

namespace typeflat::detail {

/// Adds the length of its scope to a total.
class Stopwatch {
 public:
  /// Reading the clock shows in a small call, so the drop-in turns it off unless it is to report.
  static inline bool is_enabled = true;

  explicit Stopwatch(double& seconds) : seconds_(seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (is_enabled) seconds_ += std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  double& seconds_;
  Clock::time_point start_ = is_enabled ? Clock::now() : Clock::time_point();
};

}  // namespace typeflat::detail
