#include "overlap.hpp"

#include <utility>

#include "radix_sort.hpp"
#include "segments.hpp"
#include "typeflat/layout.hpp"

namespace typeflat::detail {
namespace {

/// The directly nested loops at the top of a node, as (distance, count) by rising distance, and their body.
struct Nest {
  std::vector<std::pair<int64_t, int64_t>> loops;
  const Node* body;

  explicit Nest(const Node& node) : body(&node) {
    for (; body->kind == Kind::Repeat; body = body->child.get())
      loops.emplace_back(std::abs(body->stride), body->count);
    std::ranges::sort(loops);
  }

  /// Whether each loop steps over all that the finer ones cover.
  [[nodiscard]] bool separates_bodies() const {
    int64_t span = body->span();
    for (const auto& [distance, count] : loops) {
      if (distance < span) return false;
      span += distance * (count - 1);
    }
    return true;
  }
};

}  // namespace

bool provably_disjoint(const Node& node) {
  if (node.monotonic) return true;
  const Nest nest(node);
  return nest.body->monotonic && nest.separates_bodies();
}

bool overlaps(const Node& node) {
  if (node.monotonic) return false;
  if (node.size > node.span()) return true;
  if (const Nest nest(node); !nest.loops.empty()) {
    if (nest.separates_bodies()) return overlaps(*nest.body);
    if (nest.loops.front().first < (nest.body->is_run() ? nest.body->size : 1)) return true;
  }
  if (node.segments > Layout::max_enumerated_segments) {
    fail(ErrorClass::Count, "cannot test an unordered Layout of ", node.segments,
         " segments for overlap: the limit is ", Layout::max_enumerated_segments);
  }
  Array<Segment> segments(node.segments);
  int64_t position = 0;
  next_segments(node, 0, position, {segments.data(), as_size(node.segments)});
  radix_sort(segments, [lower = node.lower](const Segment& run) { return as_size(run.offset - lower); });
  const auto collide = [](const Segment& a, const Segment& b) { return a.offset + a.length > b.offset; };
  return std::ranges::adjacent_find(segments, collide) != segments.end();
}

}  // namespace typeflat::detail
