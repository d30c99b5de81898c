#include "recipe.hpp"

#include <array>

namespace typeflat::test {

std::ostream& operator<<(std::ostream& out, const Recipe& recipe) {
  constexpr std::array names{"",        "contiguous", "vector",        "hvector",
                             "indexed", "hindexed",   "indexed_block", "hindexed_block",
                             "struct",  "resized",    "subarray",      "darray"};
  if (recipe.constructor == Constructor::Basic) return out << Element(recipe.basic).name();
  out << names[static_cast<std::size_t>(recipe.constructor)] << '(';
  for (const Numbers& values : {recipe.numbers, recipe.lengths, recipe.places}) {
    for (std::size_t i = 0; i < std::min<std::size_t>(values.size(), 12); ++i) out << values[i] << ' ';
    if (!values.empty()) out << "| ";
  }
  for (const Recipe& child : recipe.children) out << child << ' ';
  return out << ')';
}

Layout layout_of(const Recipe& recipe) {
  if (recipe.constructor == Constructor::Basic) return Layout(recipe.basic);
  std::vector<Layout> types;
  types.reserve(recipe.children.size());
  for (const Recipe& child : recipe.children) types.push_back(layout_of(child));
  const Numbers& n = recipe.numbers;
  switch (recipe.constructor) {
    case Constructor::Contiguous: return contiguous(n[0], types[0]);
    case Constructor::Vector: return vector(n[0], n[1], n[2], types[0]);
    case Constructor::Hvector: return hvector(n[0], n[1], n[2], types[0]);
    case Constructor::Indexed: return indexed(recipe.lengths, recipe.places, types[0]);
    case Constructor::Hindexed: return hindexed(recipe.lengths, recipe.places, types[0]);
    case Constructor::IndexedBlock: return indexed_block(recipe.lengths[0], recipe.places, types[0]);
    case Constructor::HindexedBlock: return hindexed_block(recipe.lengths[0], recipe.places, types[0]);
    case Constructor::Resized: return resized(types[0], n[0], n[1]);
    case Constructor::Subarray: return subarray(n, recipe.lengths, recipe.places, types[0], recipe.order);
    case Constructor::Darray: return darray(n[0], recipe.dimensions, types[0], recipe.order);
    default: return structure(recipe.lengths, recipe.places, types);
  }
}

}  // namespace typeflat::test
