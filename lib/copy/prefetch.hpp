#pragma once

#include "step.hpp"

namespace typeflat::detail {

/// How many instances of `node` touch more cache lines than one core can keep.
int64_t large_count(const Node& node);

/// Makes the sparse steps of a plan that outgrows the caches prefetch. Hardware keeps up with dense ones.
/// Returns whether there were any.
bool add_prefetching(Step& root);

}  // namespace typeflat::detail
