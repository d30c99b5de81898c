#pragma once

#include "choose.hpp"

namespace typeflat::detail {

/// Corrects the estimates for a page cache by what windows have really taken. The methods' costs differ
/// tenfold between kernels, file systems and the ways in which a file was last written.
class Experience {
 public:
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

}  // namespace typeflat::detail
