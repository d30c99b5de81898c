#pragma once

#include "group.hpp"
#include "pieces.hpp"

namespace typeflat::detail::exchanging {

struct Transfers {
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
};

/// Collective: the ranks of a new plan.
std::shared_ptr<const Group> group_for_exchange(MPI_Comm comm);

/// Collective: matches the ranks' transfers, and gives each pair of ranks its lane. If a rank has met a
/// `failure` before, or meets one here, all throw it.
Exchange connect(const std::shared_ptr<const Group>& group, Failure failure, const Transfers& transfers,
                 const Tuning& tuning = {});

}  // namespace typeflat::detail::exchanging
