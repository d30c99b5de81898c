#include "dimensions.hpp"

namespace typeflat {
namespace {

using namespace detail;

int64_t end_of(const Box& box, std::size_t dimension) {
  return scaled_in(dimension, count_in(dimension, "count", box.count[dimension]), 1, box.start[dimension]);
}

/// The box from `lower` of the starts to `upper` of the ends.
template <class Lower, class Upper>
Box merged(const Box& a, const Box& b, Lower lower, Upper upper) {
  require_rank("count", a.count, a.rank());
  require_rank("the second box's start", b.start, a.rank());
  require_rank("the second box's count", b.count, a.rank());
  Box box = a;
  for (std::size_t i = 0; i < a.rank(); ++i) {
    box.start[i] = lower(a.start[i], b.start[i]);
    box.count[i] = scaled_in(i, box.start[i], -1, std::max(upper(end_of(a, i), end_of(b, i)), box.start[i]));
  }
  return box;
}

}  // namespace

void Coordinates::refuse(int64_t rank) {
  fail(ErrorClass::Arg, rank, " dimensions are too many: the limit is ", max_rank);
}

bool Box::empty() const { return std::ranges::find(count, 0) != count.end(); }

bool Box::contains(const Coordinates& element) const {
  require_rank("count", count, rank());
  require_rank("element", element, rank());
  for (std::size_t i = 0; i < rank(); ++i) {
    if (element[i] < start[i] || element[i] >= end_of(*this, i)) return false;
  }
  return true;
}

int64_t Box::element_count() const {
  require_rank("count", count, rank());
  return Shape(count).element_count();
}

Box intersection(const Box& a, const Box& b) { return merged(a, b, std::ranges::max, std::ranges::min); }

bool are_disjoint(const Box& a, const Box& b) { return intersection(a, b).empty(); }

Box bounding_box(const Box& a, const Box& b) {
  const Box both = merged(a, b, std::ranges::min, std::ranges::max);
  return a.empty() ? b : b.empty() ? a : both;
}

Shape::Shape(const Coordinates& sizes, Order order) : sizes_(sizes), strides_(sizes), order_(order) {
  for (std::size_t level = rank(); level-- > 0;) {
    const std::size_t i = dimension_at(level);
    strides_[i] = element_count_;
    element_count_ = scaled_in(i, element_count_, count_in(i, "the size", sizes[i]));
  }
}

int64_t Shape::require_inside(const Coordinates& start, const Coordinates& count) const {
  require_rank("start", start, rank());
  require_rank("count", count, rank());
  std::uint64_t offset = 0;  // Wraps only for an empty box at the far corner.
  for (std::size_t i = 0; i < rank(); ++i) {
    if (start[i] < 0 || count_in(i, "count", count[i]) > sizes_[i] - start[i]) {
      fail(ErrorClass::Arg, "outside the array in dimension ", i, ": start ", start[i], ", count ", count[i],
           ", size ", sizes_[i]);
    }
    offset += as_size(start[i]) * as_size(strides_[i]);
  }
  return static_cast<int64_t>(offset);
}

int64_t Shape::offset_of(const Coordinates& element) const {
  return require_inside(element, Coordinates::filled(rank(), 1));
}

Coordinates Shape::coordinates_of(int64_t offset) const {
  if (offset < 0 || offset >= element_count_)
    fail(ErrorClass::Arg, "offset ", offset, " is outside the array's ", element_count_, " elements");
  Coordinates element = sizes_;
  for (std::size_t i = 0; i < rank(); ++i) element[i] = offset / strides_[i] % sizes_[i];
  return element;
}

}  // namespace typeflat
