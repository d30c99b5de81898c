#pragma once

#include "node.hpp"

namespace typeflat::detail {

/// The offset of the byte at `position`, which must exist.
int64_t offset_at(const Placed& pattern, int64_t position);

/// How many bytes of a monotonic pattern lie below `offset`.
int64_t position_at(const Placed& pattern, int64_t offset);

/// How many of any pattern's bytes come before its first one at or beyond `offset`.
int64_t size_before(const Placed& pattern, int64_t offset);

/// About how many runs lie at positions [begin, end), which is not empty: entries that touch may count twice.
int64_t runs_in(const Node& node, int64_t begin, int64_t end);

/// The part at positions [begin, end).
Placed slice(const Placed& pattern, int64_t begin, int64_t end, Typing typing);

}  // namespace typeflat::detail
