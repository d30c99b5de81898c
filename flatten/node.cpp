#include "node.hpp"

#include "element_traits.hpp"

namespace typeflat::detail {
namespace {

/// What a list needs to know of one entry.
struct Outline {
  int64_t lower;
  int64_t upper;
  int64_t last_end;
  int64_t segments;
};

Outline outline_of(const Node& node) { return {node.lower, node.upper, node.last_end, node.segments}; }

template <class OutlineAt>
void summarise_list(Node& node, OutlineAt outline_at) {
  Outline total{0, 0, 0, 1};
  bool monotonic = true;
  const int64_t* const offsets = node.offsets.data();
  for (int64_t i = 0; i < node.count; ++i) {
    const Outline entry = outline_at(i);
    const int64_t offset = offsets[i];
    total.lower = std::min(total.lower, add(offset, entry.lower));
    total.upper = std::max(total.upper, add(offset, entry.upper));
    total.segments += entry.segments - (offset == total.last_end ? 1 : 0);
    monotonic &= offset >= total.last_end;
    total.last_end = offset + entry.last_end;
  }
  node.lower = total.lower;
  node.upper = total.upper;
  node.last_end = total.last_end;
  node.segments = total.segments;
  node.monotonic = node.monotonic && monotonic;
}

void inherit(Node& node, const Node& child, int64_t times) {
  node.size = add(node.size, multiply(child.size, times));
  node.elements += child.elements * times;
  node.alignment = std::max(node.alignment, child.alignment);
  node.depth = std::max(node.depth, child.depth + 1);
  node.monotonic = node.monotonic && child.monotonic;
}

void summarise_repeat(Node& node) {
  const Node& child = *node.child;
  const int64_t last = multiply(node.count - 1, node.stride);
  node.lower = add(std::min<int64_t>(last, 0), child.lower);
  node.upper = add(std::max<int64_t>(last, 0), child.upper);
  node.last_end = last + child.last_end;
  node.segments = (node.count * child.segments) - (child.last_end == node.stride ? node.count - 1 : 0);
  node.monotonic = node.monotonic && node.stride >= child.last_end;
}

bool same_shape(const Node& a, const Node& b, Typing typing, int& budget) {
  if (&a == &b) return true;
  const bool same_elements =
      typing == Typing::Bytes || (a.is_mixed() == b.is_mixed() && (a.is_mixed() || a.element == b.element));
  if (--budget < 0 || !same_elements || a.kind != b.kind || a.size != b.size || a.count != b.count ||
      a.stride != b.stride || !std::ranges::equal(a.offsets, b.offsets) ||
      !std::ranges::equal(a.ends, b.ends)) {
    return false;
  }
  const auto same = [&](const NodePtr& x, const NodePtr& y) { return same_shape(*x, *y, typing, budget); };
  return a.child ? same(a.child, b.child) : std::ranges::equal(a.children, b.children, same);
}

}  // namespace

int64_t index_in(const int64_t* ends, int64_t count, int64_t position) {
  // From here on, a guess is off by several cache lines, and each correction leaves the root of its error.
  constexpr int64_t long_list = 4096;
  if (position >= ends[count - 1]) return count;
  const double slope = static_cast<double>(count) / static_cast<double>(ends[count - 1]);
  const auto entries_in = [=](int64_t bytes) {
    return static_cast<int64_t>(static_cast<double>(bytes) * slope);
  };
  int64_t low = std::min(entries_in(position), count - 1);
  for (int left = count >= long_list ? 2 : 0; left > 0; --left)
    low = std::clamp<int64_t>(low + entries_in(position - ends[low]), 0, count - 1);
  int64_t high = low;
  for (int64_t step = 4; low > 0 && ends[low - 1] > position; step *= 4)
    high = std::exchange(low, std::max<int64_t>(low - step, 0));
  for (int64_t step = 4; high < count && ends[high] <= position; step *= 4)
    low = std::exchange(high, std::min(high + step, count));
  return std::upper_bound(ends + low, ends + high, position) - ends;
}

void summarise(Node& node) {
  if (node.child) inherit(node, *node.child, node.count);
  switch (node.kind) {
    case Kind::Run: node.upper = node.last_end = node.size; break;
    case Kind::Repeat: summarise_repeat(node); break;
    case Kind::Indexed:
      summarise_list(node, [child = outline_of(*node.child)](int64_t) { return child; });
      break;
    case Kind::Runs:
      node.size = node.ends[node.count - 1];
      node.depth = 1;
      summarise_list(node, [ends = node.ends.data()](int64_t i) {
        const int64_t length = ends[i] - (i == 0 ? 0 : ends[i - 1]);
        return Outline{0, length, length, 1};
      });
      break;
    case Kind::Sequence:
      for (const NodePtr& child : node.children) inherit(node, *child, 1);
      summarise_list(node, [&](int64_t i) { return outline_of(*node.child_of(i)); });
      break;
  }
  if (node.kind == Kind::Run || node.kind == Kind::Runs) {
    node.elements = node.size / node.element.size;
    node.alignment = traits_of(node.element).alignment;
  }
  subtract(node.upper, node.lower);
  if (node.depth > max_depth) {
    fail(ErrorClass::Type, "the type is still nested more than ", max_depth, " deep after optimisation");
  }
}

bool same_shape(const Node& a, const Node& b, Typing typing) {
  int budget = 256;
  return same_shape(a, b, typing, budget);
}

}  // namespace typeflat::detail
