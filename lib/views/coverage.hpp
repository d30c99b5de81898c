#pragma once

#include "node.hpp"
#include "typeflat/view_check.hpp"

namespace typeflat::detail {

/// Counts the bytes that any of several monotonic patterns selects. Where all are periodic, it counts one
/// period.
class Coverage {
 public:
  explicit Coverage(std::span<const Placed> patterns);

  /// Within [lower, upper); nothing once the steps have run out. Ranges must come in rising order for the
  /// first faults to be the lowest.
  std::optional<int64_t> covered(int64_t lower, int64_t upper);

  std::optional<ViewReport::Overlap> first_overlap;
  std::optional<int64_t> first_hole;

 private:
  /// A pattern repeats with `period` up to `end`.
  struct Period {
    int64_t period;
    int64_t end;
  };
  static void list_periods(const Placed& pattern, int64_t offset, std::vector<Period>& out);
  [[nodiscard]] std::optional<Period> joint_period(int64_t lower, int64_t upper) const;
  std::optional<int64_t> covered_by_near(int64_t lower, int64_t upper);
  /// Goes run by run from `lower`, which it advances, for about `runs` of them.
  int64_t sweep(int64_t& lower, int64_t upper, int64_t runs);

  std::span<const Placed> patterns_;
  std::vector<std::size_t> near_;  ///< The patterns that reach into the range asked for.
  int64_t steps_left_ = ViewReport::max_steps;
};

}  // namespace typeflat::detail
