#include <set>

#include "catch.hpp"
#include "sample.hpp"
#include "selections.hpp"

namespace typeflat::test {
namespace {

Numbers offsets_of(const Selection& selection) {
  return element_offsets(selection.layout(Layout::of<int>()), 4);
}

TEST_CASE("random selections agree with a bitmap") {
  for (const int64_t seed : seeds(1500)) {
    Random random(seed);
    INFO("seed " << seed);
    const Shape shape = random_shape(random, random.pick({Order::C, Order::Fortran}));
    const auto [selection, offsets] = random_selection(random, shape);
    REQUIRE(selection.element_count() == std::ssize(offsets));
    REQUIRE(offsets_of(selection) == offsets);
    REQUIRE(selection.layout(Layout::of<int>()).extent() == 4 * shape.element_count());
    if (offsets.empty()) continue;

    Box bounds{model_coordinates(shape, offsets[0]), Coordinates::filled(shape.rank(), 1)};
    for (const int64_t offset : offsets)
      bounds = bounding_box(bounds, {model_coordinates(shape, offset), Coordinates::filled(shape.rank(), 1)});
    REQUIRE(selection.bounds() == bounds);
    REQUIRE(selection.is_box() == (offsets == offsets_in(shape, bounds)));
    if (const auto slab = selection.as_hyperslab())
      REQUIRE(offsets_of(Selection::hyperslab(shape, *slab)) == offsets);

    Numbers covered;
    for (const Box& box : selection.boxes())
      std::ranges::copy(offsets_of(Selection::box(shape, box)), std::back_inserter(covered));
    std::ranges::sort(covered);
    REQUIRE(std::ranges::equal(covered, std::set(offsets.begin(), offsets.end())));
  }
}

TEST_CASE("chunks share out a selection") {
  for (const int64_t seed : seeds(400)) {
    Random random(seed);
    INFO("seed " << seed);
    const Shape shape = random_shape(random, random.pick({Order::C, Order::Fortran}));
    const Chosen chosen = random_selection(random, shape);
    Coordinates sizes = shape.sizes();
    for (int64_t& size : sizes) size = random.between(1, size + 1);
    const Chunking chunking(shape, sizes);
    Numbers gathered(chosen.offsets.size(), -1);
    int64_t last = -1;
    int64_t total = 0;
    chunking.for_each(chosen.selection, Layout::of<int>(), [&](const ChunkPart& part) {
      const Numbers in_array = offsets_of(part.in_array);
      const Numbers in_chunk = offsets_of(part.in_chunk);
      const Numbers in_packed = element_offsets(part.in_packed, 4);
      bool agree = !in_array.empty() && part.index > std::exchange(last, part.index);
      for (std::size_t k = 0; k < in_array.size(); ++k) {
        Coordinates element = model_coordinates(chunking.chunk_shape(), in_chunk.at(k));
        std::ranges::transform(element, part.box.start, element.begin(), std::plus());
        agree = agree && shape.offset_of(element) == in_array[k] && chunking.index_of(element) == part.index;
        gathered.at(at(in_packed.at(k))) = in_array[k];
      }
      total += std::ssize(in_array);
      REQUIRE(agree);
    });
    REQUIRE(total == std::ssize(gathered));
    REQUIRE(gathered == chosen.offsets);
  }
}

TEST_CASE("regular selections stay symbolic") {
  constexpr int64_t n = 1000000;
  const Shape shape{4 * n, 4 * n};
  const auto every = [&](int64_t start, int64_t stride) {
    return Selection::hyperslab(shape, {{start, 0}, {stride, 4}, {4 * n / stride, n}, {}});
  };
  const auto is_regular = [](const Selection& selection, int64_t count) {
    return selection.as_hyperslab() && selection.element_count() == count;
  };
  CHECK(every(0, 4).layout(Layout::of<double>()).segment_count() == n * n);
  CHECK(is_regular(every(0, 4) | every(2, 4), 2 * n * n));
  CHECK(is_regular(every(0, 4) & every(0, 10), n * n / 5));
  CHECK(is_regular(every(0, 2) - every(0, 4), n * n));
  CHECK((Selection::all(shape) ^ Selection::box(shape, {{0, 0}, {n, 4 * n}})).is_box());
  const Shape line{1 << 30};
  CHECK(is_regular(Selection::hyperslab(line, {{0}, {2}, {1 << 29}, {}}) &
                       Selection::hyperslab(line, {{0}, {1 << 27}, {8}, {}}),
                   8));
  CHECK(*every(1, 4).boxes().begin() == Box{{1, 0}, {1, 1}});
  int chunks = 0;
  Chunking(shape, {8, 8})
      .for_each(Selection::hyperslab(shape, {{0, 0}, {n, n}, {4, 4}, {}}), Layout::of<int>(),
                [&](const ChunkPart&) { ++chunks; });
  CHECK(chunks == 16);
}

TEST_CASE("an intersection skips what only one side has") {
  constexpr int64_t n = 20000;
  const Shape shape{n, 8 * n};
  Random random(1);
  std::vector<Box> columns;
  Numbers diagonal;
  for (int64_t i = 0; i < n; ++i) {
    columns.push_back({{0, 8 * i}, {n, random.between(1, 7)}});
    diagonal.insert(diagonal.end(), {i, 8 * i});
  }
  CHECK((Selection::boxes(shape, columns) & Selection::points(shape, diagonal)).element_count() == n);
}

TEST_CASE("boxes and shapes") {
  const Shape shape({2, 3, 4}, Order::Fortran);
  CHECK(shape.strides() == Coordinates{1, 2, 6});
  CHECK(shape.offset_of({1, 2, 3}) == 23);
  CHECK(shape.coordinates_of(9) == Coordinates{1, 1, 1});
  CHECK(Shape().element_count() == 1);
  CHECK(Selection::all(Shape(Coordinates::filled(32, 2))).element_count() == int64_t{1} << 32);
  const Box a{{0, 2}, {4, 4}};
  const Box b{{3, 0}, {5, 3}};
  CHECK(intersection(a, b) == Box{{3, 2}, {1, 1}});
  CHECK(bounding_box(a, b) == Box{{0, 0}, {8, 6}});
  CHECK(bounding_box(a, {{9, 9}, {0, 1}}) == a);
  CHECK(are_disjoint(a, {{4, 2}, {1, 1}}));
  CHECK_FALSE(are_disjoint(a, b));
  CHECK(a < b);
  CHECK(a.element_count() == 16);
}

TEST_CASE("a decomposition gives each element to one rank") {
  for (const int64_t seed : seeds(200)) {
    Random random(seed);
    INFO("seed " << seed);
    const Shape shape = random_shape(random, random.pick({Order::C, Order::Fortran}));
    std::array<Coordinates, 3> settings{shape.sizes(), shape.sizes(), shape.sizes()};
    auto& [grid, ghosts, cycle] = settings;
    for (std::size_t i = 0; i < shape.rank(); ++i)
      std::tie(grid[i], ghosts[i], cycle[i]) =
          std::tuple{random.between(1, 3), random.between(0, 2), random.between(0, 3)};
    Numbers owners(at(shape.element_count()));
    for (int64_t rank = 0; rank < Shape(grid).element_count(); ++rank) {
      const Decomposition part(shape, grid, rank, ghosts, cycle);
      REQUIRE(part.interior().element_count() == part.owned().element_count());
      const Numbers inside = offsets_of(part.interior());
      for (std::size_t i = 0; const int64_t offset : offsets_of(part.owned())) {
        ++owners[at(offset)];
        const Coordinates global = shape.coordinates_of(offset);
        const Coordinates local = part.local_shape().coordinates_of(inside[i++]);
        REQUIRE((part.owner_of(global) == rank && part.to_local(global) == local &&
                 part.to_global(local) == global));
      }
    }
    REQUIRE(std::ranges::count(owners, 1) == shape.element_count());
  }
  const Decomposition part({10, 7}, {3, 2}, 3, {1, 2});
  CHECK(part.owned().bounds() == Box{{4, 4}, {3, 3}});
  CHECK(part.local_shape() == Shape{5, 7});
  CHECK(part.edge(0, 1).bounds() == Box{{3, 2}, {1, 3}});
  CHECK(part.halo(1, -1).bounds() == Box{{0, 0}, {5, 2}});
  CHECK(part.block() == Box{{4, 4}, {3, 3}});
  CHECK_FALSE(part.to_local({0, 0}));
  CHECK_ERROR(part.to_global({1, 1}), Arg, "ghost cell in dimension 1");
  CHECK(part.neighbour(0, 1) == 5);
  CHECK_FALSE(part.neighbour(1, 1));
  CHECK(part.neighbour(1, 1, true) == 2);
  CHECK(offsets_of(Decomposition({11}, {2}, 1, {}, {3}).owned()) == Numbers{3, 4, 5, 9, 10});
}

TEST_CASE("boxes are copied and filled", "[kernels]") {
  for (const int64_t seed : seeds(300)) {
    Random random(seed);
    INFO("seed " << seed);
    const Shape from =
        random.one_in(10) ? Shape{90, 130} : random_shape(random, random.pick({Order::C, Order::Fortran}));
    const Box box = random_box(random, from);
    Box place = box;
    Coordinates sizes = box.count;
    for (std::size_t i = 0; i < sizes.size(); ++i)
      sizes[i] += (place.start[i] = random.between(0, 1)) + random.between(0, 1);
    const Shape to(sizes, random.pick({Order::C, Order::Fortran}));
    const int64_t size = random.pick<int64_t>({1, 2, 4, 8, 12, 40});
    Numbers read;
    Numbers written;
    for (const int64_t offset : offsets_in(from, box)) {
      Coordinates element = model_coordinates(from, offset);
      for (std::size_t i = 0; i < sizes.size(); ++i) element[i] += place.start[i] - box.start[i];
      for (int64_t byte = 0; byte < size; ++byte) {
        read.push_back((offset * size) + byte);
        written.push_back((to.offset_of(element) * size) + byte);
      }
    }
    const Guarded source(random, read);
    const Guarded destination(random, written);
    Bytes values = gather(source.base(), read);
    Bytes expected = destination.snapshot_after(values, written);
    copy_box(from, source.base(), box, to, destination.base(), place.start, size);
    REQUIRE(same(destination.snapshot(), expected));

    const Bytes value = random.bytes(size);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = value[i % value.size()];
    expected = destination.snapshot_after(values, written);
    fill_box(to, destination.base(), place, value);
    REQUIRE(same(destination.snapshot(), expected));
  }
  const std::array<short, 6> source{1, 2, 3, 4, 5, 6};
  std::array<short, 6> turned{};
  copy_strided({2, 3}, &source[2], {6, -2}, turned.data(), {2, 4}, 2);
  CHECK(turned == std::array<short, 6>{3, 6, 2, 5, 1, 4});
}

TEST_CASE("a box beyond the caches is copied and filled whole", "[kernels]") {
  Random random(1);
  const int64_t width = GENERATE(1489, 1501, 1536);
  const Shape shape{12000, width + 2};
  const Box box{{0, 1}, {12000, width}};
  const Bytes source = random.bytes(shape.element_count());
  Bytes expected = source;
  for (std::size_t row = 0; row < expected.size(); row += at(width + 2))
    expected[row] = expected[row + at(width + 1)] = {};
  Bytes destination(source.size());
  copy_box(shape, source.data(), box, shape, destination.data(), box.start, 1);
  CHECK(same(destination, expected));
  fill_box(shape, destination.data(), box, std::array{std::byte{7}});
  CHECK(std::ranges::count(destination, std::byte{7}) == box.element_count());
  CHECK(std::ranges::count(destination, std::byte{}) == 24000);
}

TEST_CASE("bad selections name the dimension") {
  const Shape shape{4, 6};
  CHECK_ERROR(Selection::box(shape, {{0, 4}, {1, 3}}), Arg, "dimension 1: start 4, count 3, size 6");
  CHECK_ERROR(Selection::box(shape, {{0}, {1}}), Arg, "start has 1 dimension, not 2");
  CHECK_ERROR(Selection::box(shape, {{0, 0}, {-1, 1}}), Count, "negative in dimension 0");
  CHECK_ERROR(Selection::hyperslab(shape, {{0, 0}, {1, 2}, {1, 2}, {1, 3}}), Arg,
              "blocks overlap in dimension 1");
  CHECK_ERROR(Selection::hyperslab(shape, {{0, 0}, {INT64_MAX, 1}, {3, 1}, {}}), ValueTooLarge,
              "overflow in dimension 0");
  CHECK_ERROR(Selection::points(shape, {0, 0, 3, 6}), Arg, "point 1 is outside the array in dimension 1");
  CHECK_ERROR(Selection::all(shape) | Selection::all({4, 7}), Arg, "differ in dimension 1: 6 and 7");
  CHECK_ERROR(Shape({INT64_MAX, 2}), ValueTooLarge, "overflow in dimension 0");
  CHECK_ERROR(Coordinates::filled(33, 1), Arg, "the limit is 32");
  CHECK_ERROR(Chunking(shape, {2, 0}), Arg, "dimension 1");
  CHECK_ERROR(Decomposition(shape, {2, 2}, 0, {3, 0}).edge(0, 1), Arg, "in dimension 0, 3 ghost cells");
  CHECK_ERROR(Decomposition({5}, {3}, 0, {2}).edge(0, 1), Arg, "the thinnest rank");
  CHECK_ERROR(Decomposition({8}, {2}, 0, {1}, {2}).halo(0, 1), Arg, "dimension 0 is cyclic");
  CHECK_ERROR(Decomposition(shape, {2, 0}, 0), Arg, "dimension 1");
  CHECK_ERROR(Selection::all({1LL << 31, 1LL << 31}).layout(Layout::of<double>()), ValueTooLarge,
              "dimension 0");
  Bytes memory(24);
  CHECK_ERROR(copy_box(shape, memory.data(), shape.box(), {4, 5}, memory.data(), {0, 0}, 1), Arg,
              "dimension 1");
}

}  // namespace
}  // namespace typeflat::test
