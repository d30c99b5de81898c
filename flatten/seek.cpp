#include "seek.hpp"

#include "normalise.hpp"

namespace typeflat::detail {
namespace {

Placed slice_run(int64_t offset, Element element, int64_t begin, int64_t end, Typing typing) {
  const int64_t whole_begin = std::min(end, begin + ((element.size - (begin % element.size)) % element.size));
  const int64_t whole_end = std::max(whole_begin, end - (end % element.size));
  if (typing == Typing::Bytes || whole_end - whole_begin == end - begin) {
    return {offset + begin, make_run(end - begin, element)};
  }
  return make_sequence({{offset + begin, make_run(whole_begin - begin, Basic::Byte)},
                        {offset + whole_begin, make_run(whole_end - whole_begin, element)},
                        {offset + whole_end, make_run(end - whole_end, Basic::Byte)}},
                       typing);
}

}  // namespace

int64_t offset_at(const Placed& pattern, int64_t position) {
  int64_t offset = pattern.offset;
  for (const Node* node = pattern.node.get(); node != nullptr && !node->is_run();) {
    const int64_t i = node->index_at(position);
    offset += node->offset_of(i);
    position -= node->position_of(i);
    node = node->child_of(i).get();
  }
  return offset + position;
}

int64_t position_at(const Placed& pattern, int64_t offset) {
  if (!pattern.node || offset <= pattern.offset) return 0;
  if (offset >= pattern.upper()) return pattern.size();
  offset -= pattern.offset;
  int64_t position = 0;
  int64_t size = pattern.size();
  for (const Node* node = pattern.node.get(); node != nullptr && !node->is_run();) {
    const int64_t i = node->kind == Kind::Repeat ? std::min(offset / node->stride, node->count - 1)
                                                 : index_in(node->offsets.data(), node->count, offset) - 1;
    offset -= node->offset_of(i);
    position += node->position_of(i);
    size = node->size_of(i);
    node = node->child_of(i).get();
  }
  return position + std::min(offset, size);
}

int64_t runs_in(const Node& node, int64_t begin, int64_t end) {
  if (node.is_run() || end - begin == node.size) return node.segments;
  const int64_t first = node.index_at(begin);
  const int64_t last = node.index_at(end - 1);
  if (node.is_list_of_runs()) return last - first + 1;
  const auto in_entry = [&](int64_t i) {
    const int64_t start = node.position_of(i);
    return runs_in(*node.child_of(i), std::max(begin, start) - start, std::min(end - start, node.size_of(i)));
  };
  if (node.child && first < last)
    return in_entry(first) + ((last - first - 1) * node.child->segments) + in_entry(last);
  int64_t runs = 0;
  for (int64_t i = first; i <= last; ++i) runs += in_entry(i);
  return runs;
}

Placed slice(const Placed& pattern, int64_t begin, int64_t end, Typing typing) {
  if (begin >= end) return {};
  const Node& node = *pattern.node;
  if (end - begin == node.size) return pattern;
  if (node.is_run()) return slice_run(pattern.offset, node.element, begin, end, typing);

  const auto slice_entry = [&](int64_t i) {
    const int64_t start = node.position_of(i);
    const int64_t from = std::max(begin, start) - start;
    const int64_t to = std::min(end - start, node.size_of(i));
    const Placed entry{pattern.offset + node.offset_of(i), node.child_of(i)};
    return entry.node ? slice(entry, from, to, typing)
                      : slice_run(entry.offset, node.element, from, to, typing);
  };
  int64_t first = node.index_at(begin);
  int64_t last = node.index_at(end - 1) + 1;
  if (last - first == 1) return slice_entry(first);
  const Placed head = begin > node.position_of(first) ? slice_entry(first++) : Placed{};
  const Placed tail = end < node.position_of(last) ? slice_entry(--last) : Placed{};
  return make_sequence({head, make_sublist(node, first, last, typing).shifted(pattern.offset), tail}, typing);
}

int64_t size_before(const Placed& pattern, int64_t offset) {
  if (pattern.upper() <= offset || !pattern.node) return pattern.size();
  const Node& node = *pattern.node;
  if (node.monotonic) return position_at(pattern, offset);
  const auto room_in = [&](int64_t i) { return offset - pattern.offset - node.offset_of(i); };
  const auto upper_of = [&](int64_t i) {
    return node.child_of(i) ? node.child_of(i)->upper : node.size_of(i);
  };
  int64_t i = node.kind == Kind::Repeat && node.stride > 0
                  ? std::max<int64_t>((room_in(0) - upper_of(0)) / node.stride, 0)
                  : 0;
  while (upper_of(i) <= room_in(i)) ++i;
  return node.position_of(i) + (node.child_of(i) ? size_before({0, node.child_of(i)}, room_in(i))
                                                 : std::max<int64_t>(room_in(i), 0));
}

}  // namespace typeflat::detail
