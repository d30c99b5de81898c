#include "normalise.hpp"

#include <memory_resource>
#include <unordered_map>

#include "strides.hpp"
#include "typeflat/layout.hpp"

namespace typeflat::detail {
namespace {

NodePtr byte_form_of(const Node& node) {
  if (node.kind == Kind::Repeat) return make_repeat(node.count, node.stride, node.child->byte_form);
  if (node.kind == Kind::Indexed) {
    return make_indexed({node.offsets.data(), node.count}, node.child->byte_form).node;
  }
  if (std::ranges::all_of(node.children, [](const NodePtr& child) { return child->segments == 1; })) {
    const auto run_at = [&](int64_t i) { return Segment{node.offsets[i], node.child_of(i)->size}; };
    return make_runs(node.count, run_at, Basic::Byte).node;
  }
  std::vector<Placed> entries;
  entries.reserve(as_size(node.count));
  for (int64_t i = 0; i < node.count; ++i) entries.push_back({node.offsets[i], bytes_of(node.child_of(i))});
  return make_sequence(std::move(entries), Typing::Bytes).node;
}

bool has_one_element(const Node& list) {
  return std::ranges::all_of(list.children, [&](const NodePtr& child) {
    return !child->is_mixed() && child->element == list.children.front()->element;
  });
}

NodePtr finish(Node node, Typing typing) {
  summarise(node);
  bool mixed = false;
  if (node.child) {
    node.element = node.child->element;
    mixed = node.child->is_mixed();
  } else if (node.kind == Kind::Sequence && typing == Typing::Typed) {
    node.element = node.children.front()->element;
    mixed = !has_one_element(node);
  }
  if (mixed) node.byte_form = byte_form_of(node);
  return std::make_shared<const Node>(std::move(node));
}

/// Moves a list to the narrowest kind that can hold it.
void narrow(Node& list, Typing typing) {
  if (list.kind == Kind::Sequence) {
    const NodePtr first = list.children.front();
    if (std::ranges::all_of(list.children, [&](const NodePtr& child) { return child == first; })) {
      list.child = first;
    } else if (std::ranges::all_of(list.children, &Node::is_run) &&
               (typing == Typing::Bytes || has_one_element(list))) {
      list.kind = Kind::Runs;
      list.element = first->element;
    }
  }
  if (list.kind == Kind::Runs) {
    const int64_t length = list.ends[0];
    const auto differs = [&](int64_t before, int64_t end) { return end - before != length; };
    if (std::ranges::adjacent_find(list.ends, differs) == list.ends.end()) {
      list.child = make_run(length, list.element);
    }
  }
  if (list.child) {
    list.kind = Kind::Indexed;
    list.ends = {};
  }
  if (list.kind != Kind::Sequence) list.children = {};
}

Placed make_loop(const Node& list, const Loop& loop, Typing typing) {
  const Placed body = make_sublist(list, loop.first, loop.first + loop.period, typing);
  return {body.offset, make_repeat(loop.times, loop.stride, body.node)};
}

/// Normalises a list whose touching runs are merged and whose equal children are one pointer.
Placed make_list(Node list, Typing typing) {
  list.count = list.offsets.size();
  if (list.count == 0) return {};
  narrow(list, typing);
  const int64_t origin = list.offsets[0];
  if (list.count == 1) return {origin, list.child};
  for (int64_t& offset : list.offsets) offset = subtract(offset, origin);

  const std::vector<Loop> loops = find_loops(list);
  if (loops.empty()) return {origin, finish(std::move(list), typing)};
  std::vector<Placed> parts;
  int64_t done = 0;
  for (const Loop& loop : loops) {
    parts.push_back(make_sublist(list, done, loop.first, typing));
    parts.push_back(make_loop(list, loop, typing));
    done = loop.first + (loop.period * loop.times);
  }
  parts.push_back(make_sublist(list, done, list.count, typing));
  return make_sequence(std::move(parts), typing).shifted(origin);
}

/// Drops empty entries and joins runs that touch.
void merge_runs(std::vector<Placed>& entries, Typing typing) {
  std::erase_if(entries, [](const Placed& entry) { return !entry.node; });
  std::size_t kept = 0;
  for (std::size_t next = 0; next < entries.size();) {
    Placed entry = std::move(entries[next++]);
    int64_t size = entry.node->size;
    for (; entry.node->is_run() && next < entries.size(); ++next) {
      const auto& [offset, node] = entries[next];
      if (!node->is_run() || offset != add(entry.offset, size)) break;
      if (typing == Typing::Typed && node->element != entry.node->element) break;
      size = add(size, node->size);
    }
    if (size != entry.node->size) entry.node = make_run(size, entry.node->element);
    entries[kept++] = std::move(entry);
  }
  entries.resize(kept);
}

/// Makes children that are built alike one pointer, which is how the search for loops compares them.
[[gnu::noinline]] void share_equal_children(std::vector<NodePtr>& children, Typing typing) {
  std::array<std::byte, 2048> room;
  std::pmr::monotonic_buffer_resource arena(room.data(), room.size());
  std::pmr::unordered_map<std::uint64_t, NodePtr> by_summary(&arena);
  std::pmr::unordered_map<const Node*, NodePtr> by_address(&arena);
  for (NodePtr& child : children) {
    NodePtr& shared = by_address[child.get()];
    if (!shared) {
      const bool by_element = typing == Typing::Typed && !child->is_mixed();
      std::uint64_t key = by_element ? static_cast<unsigned>(child->element.type) : 0U;
      for (const int64_t value : {child->size, child->count, child->last_end, child->upper}) {
        key = (key * 0x9e3779b97f4a7c15U) + static_cast<std::uint64_t>(value);
      }
      NodePtr& earlier = by_summary[key];
      if (!earlier || !same_shape(*earlier, *child, typing)) earlier = child;
      shared = earlier;
    }
    child = shared;
  }
}

Placed make_unbalanced_sequence(std::vector<Placed> entries, Typing typing) {
  merge_runs(entries, typing);
  if (entries.size() <= 1) return entries.empty() ? Placed{} : entries.front();
  Node list;
  list.kind = Kind::Sequence;
  list.offsets = Array<int64_t>(std::ssize(entries));
  list.ends = Array<int64_t>(std::ssize(entries));
  list.children.reserve(entries.size());
  int64_t size = 0;
  for (int64_t i = 0; Placed & entry : entries) {
    list.offsets[i] = entry.offset;
    list.ends[i++] = size = add(size, entry.node->size);
    list.children.push_back(std::move(entry.node));
  }
  share_equal_children(list.children, typing);
  return make_list(std::move(list), typing);
}

/// Keeps a long chain of structs shallow, in constant time a link: a deep sequence is opened into its
/// parent, and the shallowest neighbours are grouped until the parent is short again.
void rebalance(std::vector<Placed>& entries, Typing typing) {
  constexpr int deep = 16;
  constexpr std::size_t short_list = 32;
  std::erase_if(entries, [](const Placed& entry) { return !entry.node; });
  const auto depth_of = [](const Placed& entry) { return entry.node->depth; };
  const auto deepest = std::ranges::max_element(entries, {}, depth_of);
  if (deepest == entries.end() || depth_of(*deepest) < deep) return;
  if (deepest->node->kind == Kind::Sequence && deepest->node->children.size() <= short_list) {
    const Placed open = std::move(*deepest);
    auto at = entries.erase(deepest);
    for (int64_t i = 0; i < open.node->count; ++i) {
      at = entries.insert(at, {add(open.offset, open.node->offsets[i]), open.node->child_of(i)}) + 1;
    }
  }
  for (int level = 0; entries.size() > short_list; ++level) {
    std::vector<Placed> grouped;
    for (auto first = entries.begin(); first != entries.end();) {
      const auto last =
          std::find_if(first, entries.end(), [&](const Placed& e) { return depth_of(e) > level; });
      grouped.push_back(last == first ? *first : make_unbalanced_sequence({first, last}, typing));
      first = std::max(last, first + 1);
    }
    entries = std::move(grouped);
  }
}

}  // namespace

int64_t checked_list_size(int64_t count) {
  if (count > Layout::max_list_size)
    fail(ErrorClass::Count, "a list of ", count, " entries is too long: the limit is ",
         Layout::max_list_size);
  return count;
}

NodePtr make_run(int64_t size, Element element) {
  if (size == 0) return nullptr;
  Node run;
  run.size = size;
  run.element = element;
  return finish(std::move(run), Typing::Typed);
}

NodePtr make_repeat(int64_t count, int64_t stride, const NodePtr& child) {
  if (count == 0 || !child) return nullptr;
  if (count == 1) return child;
  if (child->is_run() && stride == child->size) return make_run(multiply(count, stride), child->element);
  if (int64_t period = 0; child->kind == Kind::Repeat &&
                          !__builtin_mul_overflow(child->count, child->stride, &period) && period == stride) {
    return make_repeat(multiply(count, child->count), child->stride, child->child);
  }
  Node loop;
  loop.kind = Kind::Repeat;
  loop.count = count;
  loop.stride = stride;
  loop.child = child;
  return finish(std::move(loop), Typing::Typed);
}

Placed make_indexed(Array<int64_t> offsets, const NodePtr& child) {
  if (!child) return {};
  if (child->is_run()) {
    const auto run_at = [&](int64_t i) { return Segment{offsets[i], child->size}; };
    return make_runs(offsets.size(), run_at, child->element);
  }
  Node list;
  list.kind = Kind::Indexed;
  list.offsets = std::move(offsets);
  list.child = child;
  return make_list(std::move(list), Typing::Typed);
}

Placed make_merged_runs(Array<int64_t> offsets, Array<int64_t> ends, Element element) {
  Node list;
  list.kind = Kind::Runs;
  list.offsets = std::move(offsets);
  list.ends = std::move(ends);
  list.element = element;
  return make_list(std::move(list), Typing::Typed);
}

Placed make_sequence(std::vector<Placed> entries, Typing typing) {
  rebalance(entries, typing);
  return make_unbalanced_sequence(std::move(entries), typing);
}

Placed make_sublist(const Node& list, int64_t first, int64_t last, Typing typing) {
  const int64_t count = last - first;
  if (count == 0) return {};
  if (list.kind == Kind::Repeat) return {list.offset_of(first), make_repeat(count, list.stride, list.child)};
  Node part;
  part.kind = list.kind;
  part.child = list.child;
  part.element = list.element;
  part.offsets = {list.offsets.data() + first, count};
  if (!list.child) {
    part.ends = Array<int64_t>(count);
    std::transform(list.ends.data() + first, list.ends.data() + last, part.ends.data(),
                   [start = list.position_of(first)](int64_t end) { return end - start; });
  }
  if (list.kind == Kind::Sequence)
    part.children.assign(list.children.begin() + first, list.children.begin() + last);
  return make_list(std::move(part), typing);
}

}  // namespace typeflat::detail
