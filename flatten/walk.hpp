#pragma once

#include <unordered_map>

#include "node.hpp"

namespace typeflat::detail {

/// `count` runs of `length` bytes, `stride` apart, of which none touches the one before.
struct StridedRuns {
  int64_t offset;
  int64_t length;
  Element element;
  int64_t count = 1;
  int64_t stride = 0;
};

/// Passes the runs of `node` at `origin`, from packed position `from` on, to `visit` until it returns false.
/// Returns false if it was stopped. `from` is below the node's size.
template <class Visit>
bool walk(const Node& node, int64_t origin, int64_t from, Visit& visit) {
  if (node.is_run()) return visit(StridedRuns{origin + from, node.size - from, node.element});
  const auto walk_entry = [&](int64_t i, int64_t skip) {
    const int64_t offset = origin + node.offset_of(i);
    const Node* child = node.child_of(i).get();
    if (child != nullptr && !child->is_run()) return walk(*child, offset, skip, visit);
    return visit(StridedRuns{offset + skip, node.size_of(i) - skip, child != nullptr ? child->element : node.element});
  };
  int64_t i = 0;
  if (from != 0) {
    i = node.index_at(from);
    if (!walk_entry(i, from - node.position_of(i))) return false;
    if (++i == node.count) return true;
  }
  if (node.kind == Kind::Repeat && node.child->is_run()) {
    return visit(StridedRuns{origin + (i * node.stride), node.child->size, node.child->element, node.count - i, node.stride});
  }
  for (; i < node.count; ++i) {
    if (!walk_entry(i, 0)) return false;
  }
  return true;
}

/// Calls `visit(offset, length, element)` for every run of `node`. Runs may touch.
template <class Visit>
void for_each_run(const Node& node, Visit visit) {
  auto expand = [&](const StridedRuns& runs) {
    for (int64_t i = 0; i < runs.count; ++i) visit(runs.offset + (i * runs.stride), runs.length, runs.element);
    return true;
  };
  walk(node, 0, 0, expand);
}

/// Calls `visit(child, times)` for each child that `node` holds.
template <class Visit>
void for_each_child(const Node& node, Visit visit) {
  if (node.child) visit(*node.child, node.count);
  for (const NodePtr& child : node.children) visit(*child, int64_t{1});
}

/// The value of `compute(root, value_of)`, where `value_of(node)` gives the same for another node. Each node
/// is computed once, however often it is shared.
template <class Value, class Compute>
Value fold(const Node& root, Compute compute) {
  struct Memo {
    Compute& compute;
    mutable std::unordered_map<const Node*, Value> values;
    const Value& operator()(const Node& node) const {
      if (const auto known = values.find(&node); known != values.end()) return known->second;
      return values.emplace(&node, compute(node, *this)).first->second;
    }
  };
  return compute(root, Memo{compute, {}});
}

}  // namespace typeflat::detail
