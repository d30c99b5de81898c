#pragma once

#include <mpi.h>

#include <algorithm>

#include "typemap.hpp"

// The known faults of the host MPIs, which limit where they serve as a second opinion.
namespace typeflat::test {

/// Open MPI 5 rounds the distance between complex numbers down to a multiple of their size, however the type
/// is spelled.
inline bool host_may_round_strides(const Typemap& map) {
  return std::ranges::any_of(map.entries, [](const Typemap::Entry& entry) {
    return entry.element.type == Basic::DoubleComplex && entry.offset % entry.element.size != 0;
  });
}

/// Open MPI refuses a darray of an empty type.
inline bool host_may_refuse(const Recipe& recipe) {
  return (recipe.constructor == Constructor::Darray && layout_of(recipe.children[0]).size() == 0) ||
         std::ranges::any_of(recipe.children, host_may_refuse);
}

/// Types whose commit can kill the host: MPICH divides by zero on empty blocks.
inline bool host_may_crash(const Recipe& recipe) {
  return layout_of(recipe).size() == 0 || std::ranges::count(recipe.lengths, 0) > 0 ||
         std::ranges::any_of(recipe.children, host_may_crash);
}

/// Types that a host packs wrongly: Open MPI takes a stride of -1 byte as +1, and MPICH mishandles extents
/// that are not positive.
inline bool host_may_mispack(const Recipe& recipe) {
  const bool is_vector =
      recipe.constructor == Constructor::Vector || recipe.constructor == Constructor::Hvector;
  return host_may_crash(recipe) || (is_vector && recipe.numbers[2] == -1) ||
         (recipe.host_bounds && recipe.host_bounds->second <= 0) ||
         std::ranges::any_of(recipe.children, host_may_mispack);
}

}  // namespace typeflat::test
