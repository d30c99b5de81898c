#include "shape.hpp"

#include "host_faults.hpp"

namespace typeflat::test {
namespace {

void replace_leaves(Recipe& recipe, const Recipe& unit) {
  if (recipe.constructor == Constructor::Basic) {
    recipe = unit;
    return;
  }
  for (Recipe& child : recipe.children) replace_leaves(child, unit);
}

bool suits(const Shape& shape, int64_t unit, bool is_filetype) {
  if (shape.map.extent > 24 * unit || shape.map.extent % unit != 0 || shape.map.lower % unit != 0)
    return false;
  for (int64_t byte = 0; byte < shape.size(); byte += unit) {
    if (shape.place_of(byte) % unit != 0) return false;
  }
  const auto [first, last] = std::ranges::minmax(shape.offsets);
  return last - first < shape.map.extent && !has_repeats(shape.offsets) &&
         (!is_filetype || std::ranges::is_sorted(shape.offsets));
}

}  // namespace

Shape::Shape(HostTypes& types, Recipe from)
    : recipe(std::move(from)),
      type(HostTypes::committed(types.make(recipe))),
      map(typemap_of(recipe)),
      offsets(map.offsets()) {}

bool Shape::is_dense() const { return map.extent == size() && std::ranges::is_sorted(offsets); }

Shape random_shape(Random& random, HostTypes& types, const Recipe& unit, bool is_filetype) {
  const Basic basic = unit.children.empty() ? unit.basic : unit.children[0].basic;
  if (random.one_in(3)) return {types, unit};
  for (;;) {
    Recipe recipe = random_recipe(random, {.basics = {basic}, .awkward = false}, 2);
    replace_leaves(recipe, unit);
    if (host_may_refuse(recipe) || host_may_mispack(recipe) || host_may_misplace(recipe)) continue;
    Shape shape(types, recipe);
    if (suits(shape, layout_of(unit).size(), is_filetype)) return shape;
  }
}

std::vector<Shape> random_partition(Random& random, HostTypes& types, const Recipe& unit) {
  std::vector<Recipe> lists(at(world_size()), {.constructor = Constructor::Indexed, .children = {unit}});
  int64_t period = 0;
  for (int64_t round = random.between(1, 3); round > 0; --round) {
    for (Recipe& list : lists) {
      list.places.push_back(period += random.one_in(4) ? 1 : 0);
      list.lengths.push_back(random.between(1, 3));
      period += list.lengths.back();
    }
  }
  std::vector<Shape> shapes;
  shapes.reserve(lists.size());
  for (const Recipe& list : lists) {
    shapes.emplace_back(types, Recipe{.constructor = Constructor::Resized,
                                      .numbers = {0, period * layout_of(unit).size()},
                                      .children = {list}});
  }
  return shapes;
}

}  // namespace typeflat::test
