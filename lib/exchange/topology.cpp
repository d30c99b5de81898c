#include "topology.hpp"

#include <algorithm>
#include <unordered_map>

namespace typeflat::detail {

Topology::Topology(std::span<const std::int32_t> labels) : ranks_(static_cast<int>(labels.size())) {
  std::unordered_map<std::int32_t, std::size_t> numbers;
  std::vector<std::vector<Series>> found;
  for (int rank = 0; rank < ranks_; ++rank) {
    const std::size_t node = numbers.try_emplace(labels[as_size(rank)], found.size()).first->second;
    if (node == found.size()) {
      found.push_back({{rank, 1, 1}});
      continue;
    }
    Series& last = found[node].back();
    if (last.count == 1) last.step = rank - last.first;
    if (rank - last.first == int64_t{last.count} * last.step) {
      ++last.count;
    } else {
      found[node].push_back({rank, 1, 1});
    }
  }
  for (const std::vector<Series>& all : found) {
    Machine& node = nodes_.emplace_back(Machine{static_cast<int>(series_.size()), 0});
    for (const Series& series : all) node.size += series_.emplace_back(series).count;
  }
}

Topology Topology::in_blocks(int ranks, int64_t ranks_per_node) {
  return Topology(std::vector<std::int32_t>(as_size(ranks))).split(ranks_per_node);
}

Topology Topology::split(int64_t ranks_per_node) const {
  std::vector<std::int32_t> labels(as_size(ranks_));
  for (int node = 0; node < nodes(); ++node) {
    int label = rank_at(node, 0);
    for (int place = 0; place < size_of(node); ++place) {
      const int rank = rank_at(node, place);
      if (rank / ranks_per_node != label / ranks_per_node) label = rank;
      labels[as_size(rank)] = label;
    }
  }
  return Topology(labels);
}

std::span<const Topology::Series> Topology::series_of(int node) const {
  const int64_t end = node + 1 < nodes() ? nodes_[as_size(node) + 1].first_series : std::ssize(series_);
  return std::span(series_).first(as_size(end)).subspan(as_size(nodes_[as_size(node)].first_series));
}

int Topology::rank_at(int node, int place) const {
  const Series* series = series_of(node).data();
  for (; place >= series->count; ++series) place -= series->count;
  return series->first + (place * series->step);
}

int Topology::node_of(int rank) const {
  const auto holds = [rank](const Series& series) {
    const int distance = rank - series.first;
    return distance >= 0 && distance % series.step == 0 && distance / series.step < series.count;
  };
  int node = 0;
  while (std::ranges::none_of(series_of(node), holds)) ++node;
  return node;
}

int Topology::ranks_at(int64_t per_node) const {
  int64_t count = 0;
  for (const Machine& node : nodes_) count += std::min<int64_t>(node.size, per_node);
  return static_cast<int>(count);
}

bool Topology::is_in_blocks() const {
  return series_.size() == nodes_.size() &&
         std::ranges::all_of(series_, [](const Series& series) { return series.step == 1; });
}

}  // namespace typeflat::detail
