#pragma once

#include "step.hpp"

namespace typeflat::detail {

/// How many instances of `node` touch more cache lines than one core can keep.
int64_t large_count(const Node& node);

/// Makes the steps with short runs prefetch, in a plan that outgrows the caches. Hardware does not follow
/// sparse ones, nor the masked moves of dense ones. Returns whether there were any.
bool add_prefetching(Step& root);

}  // namespace typeflat::detail
