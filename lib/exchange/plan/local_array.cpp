#include "local_array.hpp"

#include <map>

#include "dimensions.hpp"
#include "layout_data.hpp"
#include "normalise.hpp"
#include "typeflat/builders.hpp"

namespace typeflat::detail::exchanging {
namespace {

/// Finds a subset in a buffer that holds a set, level by level.
class Locator {
 public:
  /// Without `pitches`, the set's elements are side by side in its own order.
  Locator(const Layout& type, const Coordinates& pitches) : type_(type), pitches_(pitches) {}

  const Placed& locate(const Level& subset, const Level& set, std::size_t depth) {
    if (subset.spans.empty()) return type_.data().typed;
    if (const auto found = known_.find({&subset, &set}); found != known_.end()) return found->second;
    std::vector<Placed> parts;
    for (const Span& wanted : subset.spans) {
      for (const Span& held : set.between(wanted.start, wanted.end())) add_common(wanted, held, depth, parts);
    }
    Placed pattern = parts.size() == 1 ? parts[0] : make_sequence(std::move(parts), Typing::Typed);
    return known_.emplace(std::pair(&subset, &set), std::move(pattern)).first->second;
  }

 private:
  /// Adds the indices of `wanted` that lie between the ends of `held`, which has them all.
  void add_common(const Span& wanted, const Span& held, std::size_t depth, std::vector<Placed>& parts) {
    int64_t next = wanted.indices_below(held.start);
    const int64_t last = wanted.indices_below(held.end());
    if (next == last) return;
    const Placed& inner = locate(*wanted.below, *held.below, depth + 1);
    const bool is_packed = pitches_.size() == 0;
    const int64_t pitch = (is_packed ? held.below->elements : pitches_[depth]) * type_.extent();
    const int64_t base =
        is_packed ? held.before * type_.extent() : held.before / held.below->elements * pitch;
    const auto offset_of = [&](int64_t n) {
      const int64_t index = wanted.start + (n / wanted.block * wanted.stride) + (n % wanted.block);
      return base + (held.indices_below(index) * pitch);
    };
    const bool is_evenly_spaced = held.count == 1 || wanted.stride % held.stride == 0;
    while (next < last) {
      const int64_t length = std::min(wanted.block - (next % wanted.block), last - next);
      const int64_t blocks = is_evenly_spaced && length == wanted.block ? (last - next) / length : 1;
      const int64_t stride = blocks > 1 ? offset_of(next + length) - offset_of(next) : 0;
      parts.push_back({add(inner.offset, offset_of(next)),
                       make_repeat(blocks, stride, make_repeat(length, pitch, inner.node))});
      next += blocks * length;
    }
  }

  const Layout& type_;
  Coordinates pitches_;
  std::map<std::pair<const Level*, const Level*>, Placed> known_;
};

void require_permutation(const char* name, const Coordinates& axes) {
  for (int64_t dimension = 0; std::cmp_less(dimension, axes.size()); ++dimension) {
    if (std::ranges::find(axes, dimension) == axes.end())
      fail(ErrorClass::Arg, "the axes of `", name, "` leave out dimension ", dimension);
  }
}

}  // namespace

LocalArray::LocalArray(const char* name, const Holding& holding, const Layout& type) : type_(type) {
  if (!holding.elements) return;
  shape_ = holding.elements->shape();
  if (holding.axes.size() != 0) require_rank("axes", holding.axes, shape_.rank());
  if (holding.ghosts.size() != 0) require_rank("ghosts", holding.ghosts, shape_.rank());
  require_permutation(name, holding.axes);
  share_.set = holding.elements->as_set();
  if (!share_.set) return;
  const std::vector<int64_t>* const points = holding.elements->point_offsets();
  if (points == nullptr && is_product(share_.set)) {
    lay_out_product(name, holding);
    return;
  }
  if (holding.axes.size() != 0 || holding.ghosts.size() != 0)
    fail(ErrorClass::Arg, "`", name, "` has axes or ghosts, but its elements form no array of their own");
  multiply(share_.set->elements, type.extent());
  if (points != nullptr) sort_points(name, *points);
}

void LocalArray::lay_out_product(const char* name, const Holding& holding) {
  // Levels and dimensions are in the same order or reversed, so `dimension_at` leads both ways.
  Coordinates counts = shape_.sizes();
  const Level* level = share_.set.get();
  for (std::size_t depth = 0; depth < shape_.rank(); ++depth) {
    const Level* const below = level->spans.front().below.get();
    counts[shape_.dimension_at(depth)] = std::exchange(level, below)->elements / below->elements;
  }
  pitches_ = counts;
  int64_t pitch = 1;
  for (std::size_t depth = shape_.rank(); depth-- > 0;) {
    const auto axis = static_cast<int64_t>(shape_.dimension_at(depth));
    const std::size_t i = as_size(value_or(holding.axes, as_size(axis), axis));
    const int64_t ghosts = value_or(holding.ghosts, i, 0);
    if (ghosts < 0) fail(ErrorClass::Count, "the ghosts of `", name, "` are negative in dimension ", i);
    if (share_.fastest < 0) share_.fastest = static_cast<int64_t>(shape_.dimension_at(i));
    pitches_[shape_.dimension_at(i)] = pitch;
    origin_ = scaled_in(i, ghosts, pitch, origin_);
    pitch = scaled_in(i, pitch, scaled_in(i, ghosts, 2, counts[i]));
  }
  multiply(pitch, type_.extent());
}

void LocalArray::sort_points(const char* name, const std::vector<int64_t>& offsets) {
  points_.reserve(offsets.size());
  for (const int64_t offset : offsets) points_.emplace_back(offset, std::ssize(points_));
  std::ranges::sort(points_);
  const auto twice = std::ranges::adjacent_find(points_, {}, &std::pair<int64_t, int64_t>::first);
  if (twice != points_.end())
    fail(ErrorClass::Arg, "points ", twice[0].second, " and ", twice[1].second, " of `", name,
         "` are the same");
}

Layout LocalArray::layout_of(const LevelPtr& subset, const Coordinates& order) const {
  if (type_.size() == 0) return {};
  if (!points_.empty()) return layout_of_points(subset);
  Coordinates pitches = pitches_;
  for (std::size_t i = 0; i < order.size(); ++i) pitches[i] = pitches_[as_size(order[i])];
  const auto in_order = [&](const LevelPtr& set) { return order.size() == 0 ? set : reordered(set, order); };
  const Placed pattern = Locator(type_, pitches).locate(*in_order(subset), *in_order(share_.set), 0);
  return make_layout(pattern.shifted(origin_ * type_.extent()));
}

Layout LocalArray::layout_of_points(const LevelPtr& subset) const {
  std::vector<int64_t> places;
  auto point = points_.begin();
  for (const Segment run : Selection(shape_, subset).layout(Layout(Basic::Byte)).segments()) {
    point =
        std::ranges::lower_bound(point, points_.end(), run.offset, {}, &std::pair<int64_t, int64_t>::first);
    for (int64_t i = 0; i < run.length; ++i) places.push_back(point++->second);
  }
  return indexed_block(1, places, type_);
}

}  // namespace typeflat::detail::exchanging
