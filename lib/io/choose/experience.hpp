#pragma once

#include "choose.hpp"

namespace typeflat::detail {

/// Corrects the estimates for a page cache by what windows have really taken. The methods' costs differ
/// tenfold between kernels, file systems and the ways in which a file was last written.
class Experience {
 public:
  static Experience& of_this_thread();

  /// The method that now seems cheapest. Now and then it is the next best, for a set part of the time spent.
  Method pick(Flow flow, const Estimates& estimates);
  /// After `pick`, if that method was used.
  void note(Flow flow, Method method, double estimate, double nanoseconds);

 private:
  struct Record {
    /// Time taken over time estimated, in the latest two windows. The lower counts, so that one delay does
    /// not.
    std::array<double, 2> ratios{1, 1};
    [[nodiscard]] double ratio() const { return std::min(ratios[0], ratios[1]); }
  };

  std::array<std::array<Record, methods>, 2> records_;
  std::array<double, 2> allowance_{};  ///< Nanoseconds that may be lost on a trial.
  std::optional<double> otherwise_;    ///< During one: what the best method would have taken.
};

/// Calls `move(method)` with the method that seems cheapest. That returns whether its time says anything of
/// the method.
template <class Move>
void move_cheaply(Flow flow, const Estimates& estimates, const Load& load, const Settings& settings,
                  Move move) {
  const bool has_choice = estimates.without(estimates.cheapest()).least() != Estimates::forever;
  if (!has_choice || !settings.is_local || load.span < thresholds::least_timed) {
    move(estimates.cheapest());
    return;
  }
  Experience& experience = Experience::of_this_thread();
  const Method method = experience.pick(flow, estimates);
  const auto start = std::chrono::steady_clock::now();
  if (!move(method)) return;
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  experience.note(flow, method, estimates[method], taken.count());
}

}  // namespace typeflat::detail
