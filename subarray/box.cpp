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

void Shape::refuse(const Coordinates& start, const Coordinates& count, std::size_t dimension) const {
  require_rank("start", start, rank());
  require_rank("count", count, rank());
  fail(ErrorClass::Arg, "outside the array in dimension ", dimension, ": start ", start[dimension],
       ", count ", count_in(dimension, "count", count[dimension]), ", size ", sizes_[dimension]);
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
