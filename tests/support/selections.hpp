#pragma once

#include "testing.hpp"

namespace typeflat::test {

/// A selection and its model: the offsets of its elements, in order.
struct Chosen {
  Selection selection;
  Numbers offsets;
};

Shape random_shape(Random& random, Order order);
Box random_box(Random& random, const Shape& shape);
Hyperslab random_hyperslab(Random& random, const Shape& shape);
/// Of every kind, combined by up to `depth` levels of set operations.
Chosen random_selection(Random& random, const Shape& shape, int depth = 2);

/// The coordinates of an element, worked out without the library.
Coordinates model_coordinates(const Shape& shape, int64_t offset);
Numbers offsets_in(const Shape& shape, const Box& box);
/// The offsets of a Layout's elements, which are `size` bytes each.
Numbers element_offsets(const Layout& layout, int64_t size);

}  // namespace typeflat::test
