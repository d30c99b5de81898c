#include <unordered_map>

#include "layout_data.hpp"
#include "level.hpp"
#include "normalise.hpp"
#include "typeflat/builders.hpp"
#include "typeflat/selection.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// Makes a pattern from a set, once for each shared level. `make(level, dimension, below)` does one level, where
/// `below(span)` gives the pattern under one index of a span.
template <class Make>
Placed fold_levels(const LevelPtr& set, const Shape& shape, const Layout& type, Make make) {
  std::unordered_map<const Level*, Placed> known;
  const auto pattern_of = [&](const auto& self, const Level& level, std::size_t depth) -> const Placed& {
    if (depth == shape.rank()) return type.data().typed;
    if (const auto found = known.find(&level); found != known.end()) return found->second;
    const auto below = [&](const Span& span) -> const Placed& { return self(self, *span.below, depth + 1); };
    return known.emplace(&level, make(level, shape.dimension_at(depth), below)).first->second;
  };
  return set ? pattern_of(pattern_of, *set, 0) : Placed{};
}

/// Many short spans of the fastest dimension make a list of runs, with no node for each.
std::optional<Placed> as_runs(const Level& level, int64_t pitch, const Placed& element) {
  if (level.spans.size() < 2 || !level.spans[0].below->spans.empty() || !element.node || !element.node->is_run() || element.size() != pitch) return {};
  int64_t blocks = 0;
  for (const Span& span : level.spans) blocks += span.count;
  if (blocks > 8 * std::ssize(level.spans)) return {};
  const auto next_run = [span = level.spans.begin(), block = int64_t{0}, pitch](int64_t) mutable {
    if (block == span->count) std::tie(span, block) = std::pair(span + 1, 0);
    return Segment{(span->start + (block++ * span->stride)) * pitch, span->block * pitch};
  };
  return make_runs(blocks, next_run, element.node->element).shifted(element.offset);
}

}  // namespace

Layout Selection::layout(const Layout& type) const {
  const Markers whole_array{0, multiply(shape_.element_count(), type.extent())};
  if (points_) return make_layout(indexed_block(1, *points_, type).data().typed, whole_array);
  const auto make = [&](const Level& level, std::size_t dimension, const auto& below) {
    const int64_t pitch = shape_.strides()[dimension] * type.extent();
    if (auto runs = as_runs(level, pitch, type.data().typed)) return *std::move(runs);
    std::vector<Placed> parts;
    parts.reserve(level.spans.size());
    for (const Span& span : level.spans) {
      const Placed& inner = below(span);
      parts.push_back({add(inner.offset, span.start * pitch), make_repeat(span.count, span.stride * pitch, make_repeat(span.block, pitch, inner.node))});
    }
    return parts.size() == 1 ? parts[0] : make_sequence(std::move(parts), Typing::Typed);
  };
  return make_layout(fold_levels(root_, shape_, type, make), whole_array);
}

Layout Selection::packed_layout(const Box& box, const Layout& type) const {
  shape_.require_inside(box.start, box.count);
  const Markers whole_buffer{0, multiply(element_count(), type.extent())};
  if (points_) {
    std::vector<int64_t> places;
    for (int64_t place = 0; const int64_t offset : *points_) {
      if (box.contains(shape_.coordinates_of(offset))) places.push_back(place);
      ++place;
    }
    return make_layout(indexed_block(1, places, type).data().typed, whole_buffer);
  }
  const auto make = [&](const Level& level, std::size_t dimension, const auto& below) {
    const int64_t lower = box.start[dimension];
    const int64_t upper = lower + box.count[dimension];
    std::vector<Placed> parts;
    for (const Span& span : level.between(lower, upper)) {
      const int64_t first = span.indices_below(lower);
      const int64_t pitch = span.below->elements * type.extent();
      const Placed& inner = below(span);
      parts.push_back({add(inner.offset, (span.before * type.extent()) + (first * pitch)), make_repeat(span.indices_below(upper) - first, pitch, inner.node)});
    }
    return make_sequence(std::move(parts), Typing::Typed);
  };
  return make_layout(fold_levels(root_, shape_, type, make), whole_buffer);
}

}  // namespace typeflat
