#include "typeflat/selection.hpp"

#include <functional>
#include <unordered_set>
#include <utility>

#include "dimensions.hpp"
#include "level.hpp"
#include "normalise.hpp"

namespace typeflat {
namespace {

using namespace detail;

LevelPtr level_of(const Span& span) {
  LevelBuilder out;
  out.add(span);
  return out.finish();
}

LevelPtr set_of(const Shape& shape, const Box& box) {
  shape.require_inside(box.start, box.count);
  LevelPtr set = one_element();
  for (std::size_t level = shape.rank(); level-- > 0;) {
    const std::size_t i = shape.dimension_at(level);
    set = level_of({box.start[i], box.count[i], 0, 1, set});
  }
  return set;
}

LevelPtr union_of(const Shape& shape, std::span<const Box* const> boxes) {
  if (boxes.size() <= 1) return boxes.empty() ? nullptr : set_of(shape, *boxes[0]);
  return combine(union_of(shape, boxes.first(boxes.size() / 2)),
                 union_of(shape, boxes.subspan(boxes.size() / 2)), Union);
}

/// From sorted offsets that share their indices above `level`.
LevelPtr set_of(const Shape& shape, std::span<const int64_t> offsets, std::size_t level) {
  if (offsets.empty() || level == shape.rank()) return offsets.empty() ? nullptr : one_element();
  const std::size_t i = shape.dimension_at(level);
  LevelBuilder out;
  while (!offsets.empty()) {
    const int64_t row = offsets[0] / shape.strides()[i];
    const auto next = std::ranges::find_if(
        offsets, [&](int64_t offset) { return offset >= (row + 1) * shape.strides()[i]; });
    out.add(row % shape.sizes()[i], 1, set_of(shape, {offsets.begin(), next}, level + 1));
    offsets = {next, offsets.end()};
  }
  return out.finish();
}

}  // namespace

Selection Selection::none(const Shape& shape) { return {shape, nullptr}; }
Selection Selection::all(const Shape& shape) { return box(shape, shape.box()); }
Selection Selection::box(const Shape& shape, const Box& box) { return {shape, set_of(shape, box)}; }

Selection Selection::hyperslab(const Shape& shape, const Hyperslab& slab) {
  require_rank("start", slab.start, shape.rank());
  require_rank("count", slab.count, shape.rank());
  if (slab.stride.size() != 0) require_rank("stride", slab.stride, shape.rank());
  if (slab.block.size() != 0) require_rank("block", slab.block, shape.rank());
  Coordinates reach = slab.count;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const int64_t stride = value_or(slab.stride, i, 1);
    const int64_t block = count_in(i, "block", value_or(slab.block, i, 1));
    if (count_in(i, "count", slab.count[i]) > 1 && stride < block) {
      fail(ErrorClass::Arg, "blocks overlap in dimension ", i, ": block ", block, ", stride ", stride);
    }
    reach[i] = slab.count[i] == 0 || block == 0 ? 0 : scaled_in(i, slab.count[i] - 1, stride, block);
  }
  shape.require_inside(slab.start, reach);
  if (Box{slab.start, reach}.empty()) return none(shape);
  LevelPtr set = one_element();
  for (std::size_t level = shape.rank(); level-- > 0;) {
    const std::size_t i = shape.dimension_at(level);
    set = level_of(
        {slab.start[i], value_or(slab.block, i, 1), value_or(slab.stride, i, 1), slab.count[i], set});
  }
  return {shape, set};
}

Selection Selection::points(const Shape& shape, Indices coordinates) {
  const auto rank = static_cast<int64_t>(shape.rank());
  if (rank == 0 || coordinates.size() % rank != 0) {
    fail(ErrorClass::Arg, coordinates.size(), " coordinates are not whole points of ", rank, " dimensions");
  }
  std::vector<int64_t> offsets(as_size(checked_list_size(coordinates.size() / rank)));
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const int64_t size = shape.sizes()[i];
    const int64_t stride = shape.strides()[i];
    for (int64_t point = 0; int64_t& offset : offsets) {
      const int64_t index = coordinates[(point * rank) + static_cast<int64_t>(i)];
      if (index < 0 || index >= size)
        fail(ErrorClass::Arg, "point ", point, " is outside the array in dimension ", i, ": index ", index,
             ", size ", size);
      offset += index * stride;
      ++point;
    }
  }
  return {shape, nullptr, std::make_shared<const std::vector<int64_t>>(std::move(offsets))};
}

Selection Selection::boxes(const Shape& shape, std::span<const Box> boxes) {
  std::vector<const Box*> sorted;
  sorted.reserve(boxes.size());
  for (const Box& box : boxes) {
    shape.require_inside(box.start, box.count);
    sorted.push_back(&box);
  }
  // Halves that lie apart share their lower levels with the result.
  if (shape.rank() > 0)
    std::ranges::sort(sorted, {}, [i = shape.dimension_at(0)](const Box* box) { return box->start[i]; });
  return {shape, union_of(shape, sorted)};
}

LevelPtr Selection::as_set() const {
  if (!points_) return root_;
  std::vector<int64_t> offsets = *points_;
  std::ranges::sort(offsets);
  return set_of(shape_, offsets, 0);
}

int64_t Selection::element_count() const {
  return points_ ? std::ssize(*points_) : root_ ? root_->elements : 0;
}

Box Selection::bounds() const {
  Box box{Coordinates::filled(shape_.rank(), 0), Coordinates::filled(shape_.rank(), 0)};
  const LevelPtr set = as_set();
  std::unordered_set<const Level*> levels{set.get()};
  for (std::size_t depth = 0; set && depth < shape_.rank(); ++depth) {
    int64_t lower = INT64_MAX;
    int64_t upper = 0;
    for (const Level* level : std::exchange(levels, {})) {
      lower = std::min(lower, level->spans.front().start);
      upper = std::max(upper, level->spans.back().end());
      for (const Span& span : level->spans) levels.insert(span.below.get());
    }
    box.start[shape_.dimension_at(depth)] = lower;
    box.count[shape_.dimension_at(depth)] = upper - lower;
  }
  return box;
}

bool Selection::is_box() const {
  if (points_ && std::ranges::adjacent_find(*points_, std::greater_equal()) != points_->end()) return false;
  return element_count() > 0 && element_count() == bounds().element_count();
}

std::optional<Hyperslab> Selection::as_hyperslab() const {
  const Coordinates& sizes = shape_.sizes();
  Hyperslab slab{sizes, sizes, sizes, sizes};
  const Level* level = root_.get();
  for (std::size_t depth = 0; level != nullptr && depth < shape_.rank(); ++depth) {
    const std::size_t i = shape_.dimension_at(depth);
    const Span& span = level->spans.front();
    slab.start[i] = span.start;
    slab.stride[i] = std::max<int64_t>(span.stride, 1);
    slab.count[i] = span.count;
    slab.block[i] = span.block;
    level = level->spans.size() == 1 ? span.below.get() : nullptr;
  }
  return level != nullptr ? std::optional(slab) : std::nullopt;
}

Selection Selection::within(const Box& box, const Shape& shape) const {
  shape_.require_inside(box.start, box.count);
  shape.require_inside(Coordinates::filled(box.rank(), 0), box.count);
  if (shape.order() != shape_.order()) fail(ErrorClass::Arg, "the two shapes differ in order");
  if (!points_) return {shape, clip(root_, shape_, box, box.start)};
  std::vector<int64_t> coordinates;
  for (const int64_t offset : *points_) {
    Coordinates point = shape_.coordinates_of(offset);
    if (!box.contains(point)) continue;
    std::ranges::transform(point, box.start, std::back_inserter(coordinates), std::minus());
  }
  return points(shape, coordinates);
}

Selection Selection::combined(const Selection& other, unsigned rule) const {
  require_same_shape(shape_, other.shape_);
  return {shape_, combine(as_set(), other.as_set(), rule)};
}

Selection operator|(const Selection& a, const Selection& b) { return a.combined(b, Union); }
Selection operator&(const Selection& a, const Selection& b) { return a.combined(b, Intersection); }
Selection operator-(const Selection& a, const Selection& b) { return a.combined(b, Difference); }
Selection operator^(const Selection& a, const Selection& b) { return a.combined(b, SymmetricDifference); }

}  // namespace typeflat
