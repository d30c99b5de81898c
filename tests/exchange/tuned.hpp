#pragma once

#include "catch.hpp"
#include "host_types.hpp"
#include "plan/connect.hpp"

namespace typeflat::test {

using detail::exchanging::Transfers;
using detail::exchanging::Tuning;

inline Exchange tuned_plan(const Transfers& transfers, const Tuning& tuning) {
  return detail::exchanging::connect(detail::exchanging::group_for_exchange(MPI_COMM_WORLD), {}, transfers,
                                     tuning);
}

inline int next_rank() { return (world_rank() + 1) % world_size(); }
inline int previous_rank() { return (world_rank() + world_size() - 1) % world_size(); }

}  // namespace typeflat::test
