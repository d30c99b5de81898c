#pragma once

#include "sorted.hpp"

namespace typeflat::detail {

/// Sorts a list that picks small cells of one size out of an array, as global ids do. Null for any other
/// request, and for one that picks a cell twice.
std::unique_ptr<Sorted> sort_cells(const Node& request);

}  // namespace typeflat::detail
