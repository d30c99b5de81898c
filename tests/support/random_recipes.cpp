#include "recipe.hpp"

namespace typeflat::test {
namespace {

using enum Constructor;

class Generator {
 public:
  Generator(Random& random, const Variety& variety) : random_(random), variety_(variety) {}

  Recipe nested(int depth) {
    if (depth == 0 || random_.one_in(6)) return element();
    Recipe recipe{.constructor = static_cast<Constructor>(between(1, 11)), .children = {nested(depth - 1)}};
    const int64_t extent = std::abs(layout_of(recipe.children[0]).extent());
    switch (recipe.constructor) {
      case Contiguous: recipe.numbers = {count()}; break;
      case Vector: recipe.numbers = {count(), count(), place(6)}; break;
      case Hvector: recipe.numbers = {count(), count(), place((4 * extent) + 3)}; break;
      case Resized:
        recipe.numbers = {random_.one_in(2) ? 0 : place(16),
                          variety_.awkward ? place((2 * extent) + 8) : extent + between(0, 16)};
        break;
      case Subarray: add_box(recipe, between(1, 3), 4); break;
      case Darray: add_distribution(recipe, between(1, 2), 7); break;
      default: add_blocks(recipe, extent, depth);
    }
    return recipe;
  }

  Recipe workload() {
    switch (between(0, 9)) {
      case 0: return strided(element(), between(1, 400));
      case 1: return strided(record(), between(1, 200));
      case 2: return listed(random_.one_in(3) ? record() : element(), between(1, 600), random_.one_in(2));
      case 3: return ragged(between(1, 300), random_.pick<int64_t>({3, 8, 40, 300}));
      case 4: return columns();
      case 5: return fields_of_array();
      case 6: return periodic_list();
      case 7:
        return {Hvector,
                {between(1, 6), random_.one_in(4) ? between(500, 5000) : between(1, 150), between(0, 12000)},
                {},
                {},
                {element()}};
      default: break;
    }
    Recipe array{.constructor = random_.one_in(3) ? Darray : Subarray,
                 .children = {random_.one_in(4) ? record() : element()}};
    const int64_t dimensions = between(2, 5);
    if (array.constructor == Darray) {
      add_distribution(array, 2, 70);
    } else {
      add_box(array, dimensions, Numbers{0, 0, 60, 18, 9, 6}[at(dimensions)]);
    }
    return array;
  }

 private:
  int64_t between(int64_t low, int64_t high) { return random_.between(low, high); }
  int64_t count() { return variety_.awkward && random_.one_in(15) ? 0 : between(1, 3); }
  int64_t place(int64_t most) { return between(variety_.awkward && random_.one_in(4) ? -most : 0, most); }
  Recipe element() { return {.basic = variety_.basics[at(between(0, std::ssize(variety_.basics) - 1))]}; }
  static int64_t extent_of(const Recipe& recipe) { return layout_of(recipe).extent(); }

  void add_blocks(Recipe& recipe, int64_t extent, int depth) {
    const bool in_bytes = recipe.constructor != Indexed && recipe.constructor != IndexedBlock;
    const bool even = recipe.constructor == IndexedBlock || recipe.constructor == HindexedBlock;
    const bool touching = random_.one_in(3);
    for (int64_t i = 0, blocks = between(1, 4), end = 0; i < blocks; ++i) {
      if (recipe.constructor == Struct && i > 0) {
        recipe.children.push_back(random_.one_in(3) ? Recipe(recipe.children[0]) : nested(depth - 1));
        extent = std::abs(extent_of(recipe.children.back()));
      }
      const int64_t unit = in_bytes ? extent : 1;
      recipe.lengths.push_back(even && i > 0 ? recipe.lengths[0] : count());
      recipe.places.push_back(touching ? end : end + place((3 * unit) + 1));
      end = recipe.places.back() + (recipe.lengths.back() * unit);
    }
  }

  void add_box(Recipe& recipe, int64_t dimensions, int64_t largest) {
    recipe.order = random_.pick({Order::C, Order::Fortran});
    for (int64_t i = 0; i < dimensions; ++i) {
      recipe.numbers.push_back(between(1, largest));
      recipe.lengths.push_back(between(1, recipe.numbers.back()));
      recipe.places.push_back(between(0, recipe.numbers.back() - recipe.lengths.back()));
    }
  }

  void add_distribution(Recipe& recipe, int64_t dimensions, int64_t largest) {
    recipe.order = random_.pick({Order::C, Order::Fortran});
    int64_t grid = 1;
    for (int64_t i = 0; i < dimensions; ++i) {
      DistributedDimension dimension{
          between(1, largest), random_.pick({Distribution::None, Distribution::Block, Distribution::Cyclic})};
      if (dimension.distribution != Distribution::None) dimension.processes = between(1, 3);
      if (dimension.distribution != Distribution::None && random_.one_in(2)) {
        dimension.block =
            between(1, 3) +
            (dimension.distribution == Distribution::Block ? dimension.size / dimension.processes : 0);
      }
      grid *= dimension.processes;
      recipe.dimensions.push_back(dimension);
    }
    recipe.numbers = {variety_.awkward ? between(0, grid - 1) : 0};
  }

  Recipe record() {
    Recipe fields{.constructor = Struct};
    const int64_t widest_gap = random_.pick<int64_t>({0, 4, 12, 60});
    int64_t end = 0;
    for (int64_t i = random_.pick<int64_t>({2, 3, 5, 16}); i > 0; --i) {
      fields.children.push_back(element());
      fields.lengths.push_back(between(1, 3));
      fields.places.push_back(end + between(0, widest_gap));
      end = fields.places.back() + (fields.lengths.back() * extent_of(fields.children.back()));
    }
    return {Resized, {0, end + between(0, widest_gap)}, {}, {}, {fields}};
  }

  Recipe strided(const Recipe& item, int64_t items) {
    const int64_t length = random_.one_in(2) ? 1 : between(1, 5);
    const int64_t stride = (length * extent_of(item)) + between(0, random_.pick<int64_t>({4, 24, 100, 300}));
    return {
        Hvector, {items, length, variety_.awkward && random_.one_in(5) ? -stride : stride}, {}, {}, {item}};
  }

  Recipe listed(const Recipe& item, int64_t items, bool sorted) {
    Recipe list{IndexedBlock, {}, Numbers(at(items), 1), {}, {item}};
    const int64_t widest_step = random_.pick<int64_t>({2, 6, 30});
    for (int64_t i = 0, index = 0; i < items; ++i) list.places.push_back(index += between(1, widest_step));
    if (!sorted) random_.shuffle(list.places);
    if (variety_.awkward && random_.one_in(4)) list.places.back() = list.places.front();
    return list;
  }

  Recipe ragged(int64_t runs, int64_t longest) {
    Recipe list{.constructor = Indexed, .children = {element()}};
    for (int64_t i = 0, end = 0; i < runs; ++i) {
      list.lengths.push_back(between(1, longest));
      list.places.push_back(end + between(0, random_.one_in(200) ? 9000 : longest));
      end = list.places.back() + list.lengths.back();
    }
    return list;
  }

  /// Picks about `items` elements of an array. The caller puts in their type.
  Recipe picker(int64_t items) {
    switch (between(0, 3)) {
      case 0: return listed(element(), items, random_.one_in(2));
      case 1: return {Subarray, {(items / 5) + 3, 8}, {(items / 5) + 1, 5}, {1, 2}, {element()}};
      default: return {Contiguous, {items}, {}, {}, {element()}};
    }
  }

  Recipe columns() {
    const Recipe item = random_.one_in(4) ? Recipe{Contiguous, {3}, {}, {}, {element()}} : element();
    const int64_t step = extent_of(item) * (random_.one_in(5) ? 2 : 1);
    const int64_t width = between(2, random_.one_in(2) ? 5 : 40);
    Recipe column = picker(between(2, random_.one_in(8) && width < 6 ? 2000 : 150));
    column.children = {{Resized, {0, width * step}, {}, {}, {item}}};
    const Recipe narrow{Resized, {0, step}, {}, {}, {column}};
    const int64_t taken = between(1, width + (variety_.awkward ? 3 : 0));
    return random_.one_in(4) ? narrow : Recipe{Contiguous, {taken}, {}, {}, {narrow}};
  }

  Recipe fields_of_array() {
    const Recipe item = record();
    Recipe fields = item.children[0];
    const Recipe pick = picker(between(100, 500));
    for (std::size_t i = 0; i < fields.children.size(); ++i) {
      Recipe field = pick;
      field.children = {
          {Resized, item.numbers, {}, {}, {{Contiguous, {fields.lengths[i]}, {}, {}, {fields.children[i]}}}}};
      fields.children[i] = field;
      fields.lengths[i] = 1;
    }
    return fields;
  }

  /// Strides spelled out as a list, perhaps cut short or changing halfway.
  Recipe periodic_list() {
    const Recipe period = ragged(between(1, 5), 4);
    Recipe list{.constructor = Indexed, .children = {random_.one_in(4) ? record() : element()}};
    int64_t base = 0;
    for (int64_t part = between(1, 2); part > 0; --part) {
      const int64_t stride = period.places.back() + period.lengths.back() + between(0, 2);
      for (int64_t i = between(2, 90); i > 0; --i, base += stride) {
        list.lengths.insert(list.lengths.end(), period.lengths.begin(), period.lengths.end());
        for (const int64_t place : period.places) list.places.push_back(base + place);
      }
    }
    list.lengths.resize(list.lengths.size() - at(between(0, 1)));
    list.places.resize(list.lengths.size());
    return list;
  }

  Random& random_;
  const Variety& variety_;
};

}  // namespace

Recipe random_recipe(Random& random, const Variety& variety, int depth) {
  for (;;) {
    Recipe recipe = Generator(random, variety).nested(depth);
    const Layout layout = layout_of(recipe);
    if (layout.element_count() <= 4000 && layout.true_extent() + std::abs(layout.extent()) <= 200000)
      return recipe;
  }
}

Recipe random_workload(Random& random, const Variety& variety) {
  for (;;) {
    Recipe recipe = Generator(random, variety).workload();
    const Layout layout = layout_of(recipe);
    if (layout.element_count() <= 20000 && layout.true_extent() <= 1000000) return recipe;
  }
}

}  // namespace typeflat::test
