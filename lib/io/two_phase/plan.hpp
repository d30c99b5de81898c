#pragma once

#include "letters.hpp"
#include "schedule/sources.hpp"
#include "typeflat/io_report.hpp"

namespace typeflat::detail {

/// Who moves what for whom. It serves every call whose requests are these, all moved by one distance.
struct ExchangePlan {
  Placed request;  ///< This rank's, when the plan was made.
  int64_t period;  ///< The distance must be a multiple of this.
  std::vector<int> nodes;
  Duties duties;
  bool is_dense = false;  ///< Whether a write has shown that the requests leave no gap.

  /// How far `other` lies beyond the request. Nothing if the plan does not serve it.
  [[nodiscard]] std::optional<Alike> distance_to(const Stretch& other) const;
};

/// One letter for all the notices to a rank, which must follow each other.
std::vector<Letter> letters_of(std::vector<Notice> notices);

/// Collective: the nodes in the order in which they get their domains.
std::vector<int> order_nodes(const Group& group, const Topology& topology, const Overview& overview,
                             const Stretch& request);

/// Collective: tells the servers of this node of `request`, and they the aggregators of other nodes. What
/// goes wrong is left in `failure`.
void plan_exchange(ExchangePlan& plan, const Group& group, const Topology& topology, const Schedule& schedule,
                   const Stretch& request, IoReport& report, Failure& failure);

}  // namespace typeflat::detail
