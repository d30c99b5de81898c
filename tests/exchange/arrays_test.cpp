#include <set>

#include "allocations.hpp"
#include "tuned.hpp"

namespace typeflat::test {
namespace {

/// An element has padding, which must stay as it is.
struct Cell {
  std::int32_t value = -1;
  std::int32_t padding = -1;
  bool operator==(const Cell&) const = default;
};
using Cells = std::vector<Cell>;

Layout cell_type() { return resized(Layout::of<std::int32_t>(), 0, sizeof(Cell)); }

Coordinates drawn_coordinates(Random& random, std::size_t dimensions, int64_t low, int64_t high) {
  Coordinates values = Coordinates::filled(dimensions, 0);
  for (int64_t& value : values) value = random.between(low, high);
  return values;
}

Coordinates drawn_grid(Random& random, std::size_t dimensions, int64_t ranks) {
  Coordinates grid = Coordinates::filled(dimensions, 1);
  for (int64_t factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) grid[at(random.between(0, std::ssize(grid) - 1))] *= factor;
  }
  return grid;
}

/// A Holding, and the offset in the global array of each cell of its buffer, or -1.
struct Modelled {
  Holding holding;
  Numbers offsets;
};

Modelled drawn_decomposition(Random& random, const Shape& global, int rank) {
  const int64_t ranks = random.between(1, world_size());
  const int64_t place = (rank + random.between(0, world_size())) % world_size();
  const Coordinates grid = drawn_grid(random, global.rank(), ranks);
  const Coordinates ghosts = drawn_coordinates(random, global.rank(), 0, 2);
  const Coordinates cycle = drawn_coordinates(random, global.rank(), 0, random.pick<int64_t>({0, 4}));
  Numbers axes(global.rank());
  for (int64_t i = 0; int64_t& axis : axes) axis = i++;
  random.shuffle(axes);
  if (place >= ranks) return {};
  const Decomposition part(global, grid, place, ghosts, cycle);
  const auto permuted = [&](const Coordinates& values) {
    Coordinates result = values;
    for (std::size_t i = 0; i < axes.size(); ++i) result[i] = values[at(axes[i])];
    return result;
  };
  const Shape buffer(permuted(part.local_shape().sizes()), global.order());
  Numbers offsets(at(buffer.element_count()), -1);
  for (int64_t offset = 0; offset < global.element_count(); ++offset) {
    if (const auto local = part.to_local(global.coordinates_of(offset)))
      offsets[at(buffer.offset_of(permuted(*local)))] = offset;
  }
  return {{part, Coordinates(axes)}, offsets};
}

Modelled drawn_union(Random& random, const Shape& global) {
  Selection set = Selection::none(global);
  std::set<int64_t> offsets;
  for (int64_t left = random.between(0, 3); left > 0; --left) {
    const Coordinates& sizes = global.sizes();
    Hyperslab slab{sizes, sizes, sizes, sizes};
    for (std::size_t i = 0; i < global.rank(); ++i) {
      slab.start[i] = random.between(0, sizes[i] / 3);
      slab.block[i] = random.between(1, std::min<int64_t>(5, sizes[i] - slab.start[i]));
      slab.stride[i] = slab.block[i] + random.between(0, 3);
      slab.count[i] = 1 + ((sizes[i] - slab.start[i] - slab.block[i]) / slab.stride[i]);
    }
    set = set | Selection::hyperslab(global, slab);
    for (int64_t offset = 0; offset < global.element_count(); ++offset) {
      bool is_inside = true;
      for (std::size_t i = 0; const int64_t index : global.coordinates_of(offset)) {
        const int64_t beyond = index - slab.start[i];
        is_inside &=
            beyond >= 0 && beyond / slab.stride[i] < slab.count[i] && beyond % slab.stride[i] < slab.block[i];
        ++i;
      }
      if (is_inside) offsets.insert(offset);
    }
  }
  return {set, {offsets.begin(), offsets.end()}};
}

Modelled drawn_points(Random& random, const Shape& global) {
  Numbers offsets;
  for (int64_t offset = 0; offset < global.element_count(); ++offset) {
    if (random.one_in(2)) offsets.push_back(offset);
  }
  random.shuffle(offsets);
  Numbers coordinates;
  for (const int64_t offset : offsets) {
    const Coordinates point = global.coordinates_of(offset);
    coordinates.insert(coordinates.end(), point.begin(), point.end());
  }
  return {Selection::points(global, coordinates), offsets};
}

Modelled drawn_holding(int64_t seed, const Shape& global, int rank) {
  Random common(seed);
  if (!common.one_in(3)) return drawn_decomposition(common, global, rank);
  Random own(seed + 1 + rank);
  return own.one_in(3) ? drawn_points(own, global) : drawn_union(own, global);
}

Shape drawn_shape(Random& random, int64_t least) {
  const std::size_t dimensions = at(random.between(1, 4));
  const int64_t most = std::array{0, 300, 50, 14, 6}[dimensions];
  return Shape(drawn_coordinates(random, dimensions, least, std::max(least, most)),
               random.one_in(2) ? Order::C : Order::Fortran);
}

TEST_CASE("random redistributions agree with the model", "[random]") {
  for (const int64_t seed : seeds(world_size() <= 2 ? 150 : 20)) {
    INFO("seed " << seed);
    Random random(seed);
    const Shape global = drawn_shape(random, 1);
    const int64_t from_seed = random.between(0, 1 << 30);
    const Modelled from = drawn_holding(from_seed, global, world_rank());
    const Modelled to = drawn_holding(random.between(0, 1 << 30), global, world_rank());
    std::vector<bool> is_held(at(global.element_count()));
    for (int rank = 0; rank < world_size(); ++rank) {
      for (const int64_t offset : drawn_holding(from_seed, global, rank).offsets) {
        if (offset >= 0) is_held[at(offset)] = true;
      }
    }
    Cells source;
    Cells expected;
    for (const int64_t offset : from.offsets)
      source.push_back({offset < 0 ? -2 : static_cast<int>(offset), -2});
    for (const int64_t offset : to.offsets)
      expected.push_back({offset >= 0 && is_held[at(offset)] ? static_cast<int>(offset) : -1});
    Cells destination(expected.size());
    Exchange plan = redistribution(MPI_COMM_WORLD, from.holding, to.holding, cell_type());
    const int64_t before = allocations();
    plan.run(source.data(), destination.data());
    const int64_t allocated = allocations() - before;
    CHECK(allocated == 0);
    CHECK((destination == expected));
  }
}

TEST_CASE("random halos agree with the model", "[random]") {
  for (const int64_t seed : seeds(world_size() <= 2 ? 40 : 10)) {
    INFO("seed " << seed);
    Random random(seed);
    const Shape least = drawn_shape(random, 2);
    const Coordinates grid = drawn_grid(random, least.rank(), world_size());
    const Coordinates ghosts = drawn_coordinates(random, least.rank(), 0, 2);
    const Coordinates periods = drawn_coordinates(random, least.rank(), 0, 1);
    Coordinates sizes = least.sizes();
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::max(sizes[i], 2 * grid[i]);
    const Shape global(sizes, least.order());
    const Decomposition part(global, grid, world_rank(), ghosts);
    Cells cells(at(part.local_shape().element_count()));
    Cells expected = cells;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      Coordinates place = part.local_shape().coordinates_of(static_cast<int64_t>(cell));
      for (std::size_t i = 0; i < sizes.size(); ++i) place[i] += part.block().start[i] - ghosts[i];
      const bool is_own = part.block().contains(place);
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (periods[i] != 0) place[i] = (place[i] + sizes[i]) % sizes[i];
      }
      if (global.box().contains(place)) expected[cell].value = static_cast<int>(global.offset_of(place));
      if (is_own) cells[cell] = expected[cell];
    }
    halo_exchange(MPI_COMM_WORLD, part, cell_type(), periods).run(cells.data());
    CHECK((cells == expected));
  }
}

TEST_CASE("a transpose of many pieces arrives whole", "[random]") {
  const Shape global{60, 70, 90};
  const Decomposition from = decompose(MPI_COMM_WORLD, global, {}, {0, 1, 1});
  const Decomposition to = decompose(MPI_COMM_WORLD, global, {}, {1, 0, 1});
  const Ints source = counting(static_cast<int>(from.block().element_count()),
                               static_cast<int>(global.offset_of(from.block().start)));
  Ints expected;
  for (int64_t z = 0; z < 90; ++z) {
    for (int64_t y = 0; y < to.block().count[1]; ++y) {
      for (int64_t x = 0; x < 60; ++x)
        expected.push_back(static_cast<int>(global.offset_of({x, to.block().start[1] + y, z})));
    }
  }
  Ints destination(expected.size());
  redistribution(MPI_COMM_WORLD, from, {to, {2, 1, 0}}, MPI_INT).run(source.data(), destination.data());
  CHECK((destination == expected));
}

TEST_CASE("a plan between vast cyclic arrays stays a pattern") {
  const Shape global{int64_t{1} << 24, int64_t{1} << 24};
  const Decomposition from(global, {world_size(), 1}, world_rank(), {}, {3, 0});
  const Decomposition to(global, {1, world_size()}, world_rank(), {}, {0, 5});
  const int64_t before = allocations();
  const Exchange vast = redistribution(MPI_COMM_WORLD, from, {to, {1, 0}}, MPI_INT);
  CHECK(allocations() - before < 10000);
}

}  // namespace
}  // namespace typeflat::test
