#pragma once

#include "node.hpp"

namespace typeflat::detail {

/// Whether a byte form's structure alone shows that no byte is selected twice. Never enumerates.
bool provably_disjoint(const Node& node);

/// Whether a byte form selects any byte twice. Throws if only too long an enumeration could tell.
bool overlaps(const Node& node);

}  // namespace typeflat::detail
