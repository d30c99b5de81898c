#pragma once

#include "node.hpp"

namespace typeflat::detail {

/// A node seen as copies of one `item` under loops and index lists.
struct Spacing {
  const Node* item;
  int64_t gap;  ///< Any two copies start at the same offset, or at least this far apart.
};

/// Looks through loops and lists until it reaches `item`, or a node that is neither.
Spacing spacing_of(const Node& node, const Node* item = nullptr);

/// Whether two nodes put their items at the same offsets.
bool same_places(const Node& a, const Node& b);

}  // namespace typeflat::detail
