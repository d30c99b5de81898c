#include <unordered_map>

#include "dimensions.hpp"
#include "layout_data.hpp"
#include "level.hpp"
#include "normalise.hpp"
#include "typeflat/builders.hpp"
#include "typeflat/selection.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// Makes a pattern from a set, once for each shared level. `make(level, dimension, below)` does one level,
/// where `below(span)` gives the pattern under one index of a span.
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

/// Appends the runs of `level`, in elements from `origin`.
void expand(const Level& level, const Shape& shape, std::size_t depth, int64_t origin, Segment*& out) {
  const int64_t pitch = shape.strides()[shape.dimension_at(depth)];
  for (const Span& span : level.spans) {
    for (int64_t block = 0; block < span.count; ++block) {
      const int64_t first = span.start + (block * span.stride);
      if (depth + 1 == shape.rank()) *out++ = {origin + first, span.block};
      for (int64_t i = 0; depth + 1 < shape.rank() && i < span.block; ++i)
        expand(*span.below, shape, depth + 1, origin + ((first + i) * pitch), out);
    }
  }
}

/// An irregular set of dense elements is quicker to build and to copy as one list than as a node for each
/// span.
std::optional<Placed> as_runs(const Level& root, const Shape& shape, const Layout& type) {
  constexpr int64_t most_runs = int64_t{1} << 22;
  const Placed& element = type.data().typed;
  const bool is_dense = element.node && element.node->is_run() && element.size() == type.extent();
  if (!is_dense || root.paths < 4 || root.runs / 8 > root.paths || root.runs > most_runs) return {};
  Array<Segment> runs(root.runs);
  Segment* out = runs.data();
  expand(root, shape, 0, 0, out);
  const auto run_at = [&, size = element.size()](int64_t i) {
    return Segment{runs[i].offset * size, runs[i].length * size};
  };
  return make_runs(runs.size(), run_at, element.node->element).shifted(element.offset);
}

}  // namespace

Layout Selection::layout(const Layout& type) const {
  require_addressable(shape_, type.extent());
  const Markers whole_array{0, multiply(shape_.element_count(), type.extent())};
  if (points_) return make_layout(indexed_block(1, *points_, type).data().typed, whole_array);
  if (const auto runs = root_ ? as_runs(*root_, shape_, type) : std::nullopt)
    return make_layout(*runs, whole_array);
  const auto make = [&](const Level& level, std::size_t dimension, const auto& below) {
    const int64_t pitch = shape_.strides()[dimension] * type.extent();

    std::vector<Placed> parts;
    parts.reserve(level.spans.size());
    for (const Span& span : level.spans) {
      const Placed& inner = below(span);
      parts.push_back(
          {add(inner.offset, span.start * pitch),
           make_repeat(span.count, span.stride * pitch, make_repeat(span.block, pitch, inner.node))});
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
      parts.push_back({add(inner.offset, (span.before * type.extent()) + (first * pitch)),
                       make_repeat(span.indices_below(upper) - first, pitch, inner.node)});
    }
    return make_sequence(std::move(parts), Typing::Typed);
  };
  return make_layout(fold_levels(root_, shape_, type, make), whole_buffer);
}

}  // namespace typeflat
