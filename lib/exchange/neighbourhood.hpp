#pragma once

#include "shared_counters.hpp"
#include "topology.hpp"

namespace typeflat::detail {

/// What is found out once about a communicator.
struct Neighbourhood {
  /// The ranks of each node have shown that they share memory. One that does not is a node of its own.
  std::shared_ptr<const Topology> topology;
  std::shared_ptr<SharedCounters> counters;  ///< Null unless all ranks share memory.
  /// With several nodes: whether every rank can reach the descriptors of its node's first.
  bool sees_first_of_node = false;

  /// Collective the first time, when it is kept on `comm`, from which `group` was made.
  static Neighbourhood of(MPI_Comm comm, const Group& group);
};

/// Collective: gives every rank the `value` of the first rank of its node.
void share_in_node(const Group& group, const Topology& topology, std::span<std::byte> value);

}  // namespace typeflat::detail
