#pragma once

#include <span>
#include <vector>

#include "check.hpp"

namespace typeflat::detail {

/// Which ranks share a node. Nodes are numbered by their first ranks, and a node's ranks rise with their
/// places. Ranks that were placed in blocks or in turn take a few bytes a node.
class Topology {
 public:
  /// From any label for each rank's node.
  explicit Topology(std::span<const std::int32_t> labels);
  /// With each `ranks_per_node` ranks in turn as a node.
  static Topology in_blocks(int ranks, int64_t ranks_per_node);
  /// With nodes also parted after each `ranks_per_node` ranks.
  [[nodiscard]] Topology split(int64_t ranks_per_node) const;

  [[nodiscard]] int ranks() const { return ranks_; }
  [[nodiscard]] int nodes() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] int size_of(int node) const { return nodes_[as_size(node)].size; }
  [[nodiscard]] int rank_at(int node, int place) const;
  /// Takes time in proportion to the nodes.
  [[nodiscard]] int node_of(int rank) const;
  /// How many ranks there are if each node gives at most `per_node`.
  [[nodiscard]] int ranks_at(int64_t per_node) const;
  /// Whether each node's ranks follow each other.
  [[nodiscard]] bool is_in_blocks() const;

 private:
  struct Series {
    int first;
    int step;
    int count;
  };
  struct Machine {
    int first_series;
    int size;
  };

  [[nodiscard]] std::span<const Series> series_of(int node) const;

  int ranks_;
  std::vector<Series> series_;
  std::vector<Machine> nodes_;
};

}  // namespace typeflat::detail
