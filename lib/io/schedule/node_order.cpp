#include "node_order.hpp"

#include <numeric>

namespace typeflat::detail {
namespace {

/// Weights and positions count parts of the whole, so that sums are exact and cannot overflow.
constexpr int64_t scale = int64_t{1} << 24;

}  // namespace

Centre Centre::of(const Stretch& request, const Overview& overview) {
  if (request.empty()) return {};
  const Range hull = request.hull();
  const int64_t middle = hull.lower - overview.extent.lower + (hull.size() / 2);
  const int64_t weight = divide_up(request.size(), divide_up(overview.bytes.value, scale));
  const double part = static_cast<double>(middle) / static_cast<double>(overview.span());
  return {weight, weight * static_cast<int64_t>(part * scale)};
}

bool needs_centres(const Topology& topology, const Overview& overview) {
  const int64_t usual_span = overview.spans.value / overview.holders.value;
  const bool is_everywhere = usual_span > overview.span() - (overview.span() / 4);
  return topology.nodes() > 1 && !is_everywhere && !(overview.extent.rises && topology.is_in_blocks());
}

std::vector<int> order_of_nodes(std::span<const Centre> centres) {
  std::vector<int> nodes(centres.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::ranges::stable_sort(nodes, {}, [&](int node) {
    const auto [weight, moment] = centres[as_size(node)];
    return weight > 0 ? moment / weight : ((node * scale) + (scale / 2)) / std::ssize(centres);
  });
  return nodes;
}

}  // namespace typeflat::detail
