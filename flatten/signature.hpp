#pragma once

#include "layout_data.hpp"

namespace typeflat::detail {

/// The elements of a typed node side by side, in the same order, each replaced by `convert(element)` if
/// given.
NodePtr packed_signature(const NodePtr& node, Element (*convert)(Element) = nullptr);

/// The element of a Layout that is one value: one element, or a string of characters. Throws otherwise.
Element only_element_of(const Layout& value);

}  // namespace typeflat::detail
