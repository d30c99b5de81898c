#pragma once

#include "element_traits.hpp"
#include "step.hpp"

// Converts elements whose external32 form is more than their bytes reversed.
namespace typeflat::detail {

bool needs_conversion(Element element);

/// Converts `count` adjacent elements: to external32 for Pack, from it for Unpack. With `check_only`, it
/// writes nothing, and throws if a value does not fit.
void convert_values(Direction direction, Element element, std::byte* native, std::byte* external,
                    int64_t count, bool check_only);

}  // namespace typeflat::detail
