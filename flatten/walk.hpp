#pragma once

#include <unordered_map>

#include "node.hpp"
#include "typeflat/segment.hpp"

namespace typeflat::detail {

/// `count` runs of one length, `stride` apart.
struct StridedRuns {
  Segment first;
  Element element;
  int64_t count = 1;
  int64_t stride = 0;

  Segment operator[](int64_t i) const { return {first.offset + (i * stride), first.length}; }
  [[nodiscard]] int64_t size_of_first(int64_t runs) const { return runs * first.length; }
};

/// `count` entries of a list of runs. Either `ends` or `length` is set.
struct ListedRuns {
  int64_t origin;
  const int64_t* offsets;
  const int64_t* ends;
  int64_t start;
  int64_t length;
  Element element;
  int64_t count;

  Segment operator[](int64_t i) const {
    return {origin + offsets[i], ends != nullptr ? size_of_first(i + 1) - size_of_first(i) : length};
  }
  [[nodiscard]] int64_t size_of_first(int64_t runs) const {
    if (ends == nullptr) return runs * length;
    return runs == 0 ? 0 : ends[runs - 1] - start;
  }
};

/// Passes the runs of `node` at `origin`, from packed position `from` on, to `visit` until it returns false.
/// They come as StridedRuns and ListedRuns, within which no run touches the one before. Returns false if it
/// was stopped. `from` is below the node's size.
template <class Visit>
bool walk(const Node& node, int64_t origin, int64_t from, Visit& visit) {
  if (node.is_run()) return visit(StridedRuns{{origin + from, node.size - from}, node.element});
  int64_t i = from == 0 ? 0 : node.index_at(from);
  int64_t skip = from - node.position_of(i);
  if (!node.is_list_of_runs()) {
    for (; i < node.count; ++i, skip = 0) {
      if (!walk(*node.child_of(i), origin + node.offset_of(i), skip, visit)) return false;
    }
    return true;
  }
  if (skip != 0) {
    if (!visit(StridedRuns{{origin + node.offset_of(i) + skip, node.size_of(i) - skip}, node.element}))
      return false;
    if (++i == node.count) return true;
  }
  const int64_t length = node.size_of(i);
  if (node.kind == Kind::Repeat)
    return visit(
        StridedRuns{{origin + (i * node.stride), length}, node.element, node.count - i, node.stride});
  const int64_t* const ends = node.child ? nullptr : node.ends.data() + i;
  return visit(ListedRuns{origin, node.offsets.data() + i, ends, node.position_of(i), length, node.element,
                          node.count - i});
}

/// Calls `visit(offset, length, element)` for every run of `node`. Runs may touch.
template <class Visit>
void for_each_run(const Node& node, Visit visit) {
  auto expand = [&](const auto runs) {
    for (int64_t i = 0; i < runs.count; ++i) visit(runs[i].offset, runs[i].length, runs.element);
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
