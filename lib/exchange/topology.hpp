#pragma once

#include <span>

#include "shared_counters.hpp"

namespace typeflat::detail {

/// Which ranks share a node.
class Topology {
 public:
  /// From any label for each rank's node.
  explicit Topology(std::span<const int64_t> nodes);
  /// With each `ranks_per_node` ranks in turn as a node.
  static Topology in_blocks(int ranks, int64_t ranks_per_node);

  [[nodiscard]] int ranks() const { return static_cast<int>(by_place_.size()); }
  [[nodiscard]] int nodes() const { return up_to_place_.front(); }
  /// How many ranks there are if each node gives at most `per_node`, which is positive.
  [[nodiscard]] int ranks_at(int64_t per_node) const;
  /// `count` ranks in rising order: the first of every node, then the second of every node, and so on.
  [[nodiscard]] std::vector<int> spread(int count) const;

 private:
  std::vector<int> by_place_;
  std::vector<int> up_to_place_;
};

/// What is found out once about a communicator.
struct Neighbourhood {
  std::shared_ptr<const Topology> topology;
  std::shared_ptr<SharedCounters> counters;  ///< Null unless all ranks share memory.

  /// Collective the first time, when it is kept on `comm`, from which `group` was made.
  static Neighbourhood of(MPI_Comm comm, const Group& group);
};

}  // namespace typeflat::detail
