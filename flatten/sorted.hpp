#pragma once

#include "layout_data.hpp"

namespace typeflat::detail {

/// A file request in increasing order.
struct Sorted : Derived {
  /// A run of the request, at `position` in it and at `place` among the bytes of `file`.
  struct Run {
    int64_t place;
    int64_t length;
    int64_t position;
    int64_t reach;  ///< The furthest place at which this run or an earlier one ends.
  };

  NodePtr file;                    ///< Each selected byte once, from the request's lowest offset.
  std::optional<int64_t> overlap;  ///< An offset that is selected twice, from the request's first byte.
  Array<Run> runs;                 ///< With an overlap: by rising place.

  /// Without one: the request's positions in the order of `file`. A list of small cells of one size has their
  /// indices instead.
  Layout permutation;
  Array<std::uint32_t> cells;
  int64_t cell_size = 0;
};

std::unique_ptr<Sorted> sort_request(const Node& request);

}  // namespace typeflat::detail
