#pragma once

#include "memory/pattern.hpp"
#include "schedule/schedule.hpp"
#include "typeflat/io_report.hpp"

namespace typeflat::detail {

/// Who sends what to whom. It serves every call whose requests are these, all moved by one distance.
struct ExchangePlan {
  struct Source {
    int rank;
    int64_t offset;  ///< From the call's lowest.
    std::unique_ptr<const Pattern> pattern;
  };

  Placed request;                ///< This rank's, when the plan was made.
  std::vector<int64_t> targets;  ///< The domains that it reaches.
  std::vector<Source> sources;   ///< What each rank has in this one's domain, by rank.
  bool is_dense = false;         ///< Whether a write has shown that the requests leave no gap.

  /// How far `other` lies beyond the request. Nothing if it has another shape.
  [[nodiscard]] std::optional<Alike> distance_to(const Stretch& other) const;
};

/// Collective: sends each aggregator the part of `request` that it needs. What goes wrong is left in
/// `failure`.
ExchangePlan plan_exchange(const Group& group, const Schedule& schedule, const Stretch& request,
                           IoReport& report, Failure& failure);

}  // namespace typeflat::detail
