#pragma once

#include "node.hpp"

// When a plan races its root against the same copy in other manners.
namespace typeflat::detail {

/// The bytes of cache that a packed byte of `node` takes on both sides, if an instance adds at most `reach`
/// bytes of memory.
double footprint_of(const Node& node, double reach);

/// The packed size from which a copy misses the first-level cache.
int64_t raced_size(double footprint, bool crowds_sets);

}  // namespace typeflat::detail
