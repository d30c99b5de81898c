#pragma once

#include <vector>

#include "node.hpp"

namespace typeflat::detail {

/// The `period` entries of a list from `first` on recur `times` times in all, `stride` bytes apart.
struct Loop {
  int64_t first;
  int64_t period;
  int64_t times;
  int64_t stride;
};

/// Disjoint loops, in order, that cover most of a list; none if it is irregular. Linear time.
std::vector<Loop> find_loops(const Node& list);

}  // namespace typeflat::detail
