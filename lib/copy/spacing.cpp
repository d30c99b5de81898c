#include "spacing.hpp"

#include <numeric>

namespace typeflat::detail {
namespace {

struct Starts {
  const Node* item;
  int64_t gap = INT64_MAX;
  int64_t divisor = 0;  // Of every distance between two starts.
};

Starts starts_of(const Node& node, const Node* item) {
  if (&node == item || !node.child) return {&node};
  Starts starts = starts_of(*node.child, item);
  int64_t closest = std::abs(node.stride);
  starts.divisor = std::gcd(starts.divisor, node.stride);
  if (node.kind == Kind::Indexed) {
    closest = INT64_MAX;
    for (int64_t i = 1; i < node.count; ++i) {
      closest = std::min(closest, node.offsets[i] - node.offsets[i - 1]);
      if (starts.divisor == 0 || node.offsets[i] % starts.divisor != 0)
        starts.divisor = std::gcd(starts.divisor, node.offsets[i]);
    }
  }
  const int64_t spread = node.child->span() - starts.item->span();
  starts.gap = std::max(starts.divisor, std::min(starts.gap, std::max<int64_t>(closest, 0) - spread));
  return starts;
}

}  // namespace

Spacing spacing_of(const Node& node, const Node* item) {
  const Starts starts = starts_of(node, item);
  return {starts.item, starts.gap};
}

bool same_places(const Node& a, const Node& b) {
  if (!a.child || !b.child) return !a.child && !b.child;
  return a.count == b.count && a.stride == b.stride && std::ranges::equal(a.offsets, b.offsets) &&
         same_places(*a.child, *b.child);
}

}  // namespace typeflat::detail
