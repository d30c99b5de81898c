#pragma once

#include "node.hpp"

namespace typeflat::detail {

/// The elements of a typed node side by side, in the same order, each replaced by `convert(element)` if
/// given.
NodePtr packed_signature(const NodePtr& node, Element (*convert)(Element) = nullptr);

}  // namespace typeflat::detail
