#include "selections.hpp"

namespace typeflat::test {
namespace {

template <class Holds>
Numbers offsets_where(const Shape& shape, Holds holds) {
  Numbers offsets;
  for (int64_t offset = 0; offset < shape.element_count(); ++offset) {
    const Coordinates element = model_coordinates(shape, offset);
    bool all = true;
    for (std::size_t i = 0; i < shape.rank(); ++i) all = all && holds(i, element[i]);
    if (all) offsets.push_back(offset);
  }
  return offsets;
}

std::vector<bool> bitmap_of(const Shape& shape, const Numbers& offsets) {
  std::vector<bool> bits(at(shape.element_count()));
  for (const int64_t offset : offsets) bits[at(offset)] = true;
  return bits;
}

Numbers combined(const Shape& shape, const Numbers& a, const Numbers& b, int64_t operation) {
  const std::vector<bool> x = bitmap_of(shape, a);
  const std::vector<bool> y = bitmap_of(shape, b);
  Numbers offsets;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::array{x[i] || y[i], x[i] && y[i], x[i] && !y[i], x[i] != y[i]}[at(operation)])
      offsets.push_back(static_cast<int64_t>(i));
  }
  return offsets;
}

Chosen random_points(Random& random, const Shape& shape) {
  Numbers offsets(at(random.between(1, 30)));
  Numbers coordinates;
  for (int64_t& offset : offsets) {
    offset = random.between(0, shape.element_count() - 1);
    std::ranges::copy(model_coordinates(shape, offset), std::back_inserter(coordinates));
  }
  return {Selection::points(shape, coordinates), offsets};
}

Chosen random_boxes(Random& random, const Shape& shape) {
  std::vector<Box> boxes(at(random.between(1, 6)));
  Numbers offsets;
  for (Box& box : boxes)
    offsets = combined(shape, offsets, offsets_in(shape, box = random_box(random, shape)), 0);
  return {Selection::boxes(shape, boxes), offsets};
}

}  // namespace

Coordinates model_coordinates(const Shape& shape, int64_t offset) {
  Coordinates element = shape.sizes();
  for (std::size_t k = 0; k < shape.rank(); ++k) {
    const std::size_t i = shape.order() == Order::C ? shape.rank() - 1 - k : k;
    element[i] = offset % shape.sizes()[i];
    offset /= shape.sizes()[i];
  }
  return element;
}

Numbers offsets_in(const Shape& shape, const Box& box) {
  return offsets_where(
      shape, [&](std::size_t i, int64_t x) { return x >= box.start[i] && x < box.start[i] + box.count[i]; });
}

Numbers element_offsets(const Layout& layout, int64_t size) {
  Numbers offsets;
  for (const auto [offset, length] : layout.segments()) {
    for (int64_t i = 0; i < length; i += size) offsets.push_back((offset + i) / size);
  }
  return offsets;
}

Shape random_shape(Random& random, Order order) {
  Coordinates sizes = Coordinates::filled(random.pick<std::size_t>({0, 1, 1, 1, 2, 2, 2, 3, 4}), 0);
  for (int64_t& size : sizes) size = random.between(1, Numbers{0, 600, 60, 12, 6}[sizes.size()]);
  return Shape(sizes, order);
}

Box random_box(Random& random, const Shape& shape) {
  Box box = shape.box();
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    box.count[i] = random.between(random.one_in(20) ? 0 : 1, shape.sizes()[i]);
    box.start[i] = random.between(0, shape.sizes()[i] - box.count[i]);
  }
  return box;
}

Hyperslab random_hyperslab(Random& random, const Shape& shape) {
  Hyperslab slab{shape.sizes(), shape.sizes(), shape.sizes(), shape.sizes()};
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const int64_t size = shape.sizes()[i];
    slab.block[i] = random.between(1, std::min(size, random.pick<int64_t>({1, 3, 40})));
    slab.stride[i] = slab.block[i] + random.between(0, random.pick<int64_t>({1, 3, 40}));
    slab.start[i] = random.between(0, (size - slab.block[i]) / 4);
    const int64_t most = ((size - slab.start[i] - slab.block[i]) / slab.stride[i]) + 1;
    slab.count[i] = random.between((most + 1) / 2, most);
  }
  return slab;
}

Chosen random_selection(Random& random, const Shape& shape, int depth) {
  if (depth > 0 && !random.one_in(3)) {
    const auto [a, in_a] = random_selection(random, shape, depth - 1);
    const auto [b, in_b] = random_selection(random, shape, depth - 1);
    const int64_t operation = random.between(0, 3);
    return {operation == 0   ? a | b
            : operation == 1 ? a & b
            : operation == 2 ? a - b
                             : a ^ b,
            combined(shape, in_a, in_b, operation)};
  }
  const int64_t kind = random.between(0, 11);
  if (kind == 0) return {Selection::none(shape), {}};
  if (kind == 1 || shape.rank() == 0) return {Selection::all(shape), offsets_in(shape, shape.box())};
  if (kind <= 3) return random_points(random, shape);
  if (kind <= 5) return random_boxes(random, shape);
  const Hyperslab slab = random_hyperslab(random, shape);
  return {Selection::hyperslab(shape, slab), offsets_where(shape, [&](std::size_t i, int64_t x) {
            return x >= slab.start[i] && (x - slab.start[i]) / slab.stride[i] < slab.count[i] &&
                   (x - slab.start[i]) % slab.stride[i] < slab.block[i];
          })};
}

}  // namespace typeflat::test
