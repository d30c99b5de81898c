#pragma once

#include "choose/overview.hpp"
#include "topology.hpp"

// Domains go to the nodes in the order of their data in the file, so that little of it has to travel.
namespace typeflat::detail {

/// Where in a call's span some data lies. The centres of a node's ranks add up to the node's.
struct Centre {
  int64_t weight = 0;
  int64_t moment = 0;

  static Centre of(const Stretch& request, const Overview& overview);
};

/// Whether that order may differ from the nodes' own, and matter.
bool needs_centres(const Topology& topology, const Overview& overview);

/// From the centre of each node. Those without data keep their part of the way.
std::vector<int> order_of_nodes(std::span<const Centre> centres);

}  // namespace typeflat::detail
