#pragma once

#include "layout_data.hpp"

namespace typeflat::detail {

/// A file request in increasing order.
struct Sorted : Derived {
  NodePtr file;                    ///< Each selected byte once, from the request's lowest offset.
  Placed permutation;              ///< The request's positions in that order, unless it overlaps.
  std::optional<int64_t> overlap;  ///< An offset that is selected twice, from the request's first byte.
};

std::unique_ptr<Sorted> sort_request(const Node& request);

}  // namespace typeflat::detail
