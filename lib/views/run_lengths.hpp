#pragma once

#include "node.hpp"
#include "typeflat/view_check.hpp"

namespace typeflat::detail {

/// Adds the merged runs of `pattern` to the figures on run lengths, without expanding its loops.
void count_runs(const Node& pattern, ViewReport::Figures& figures);

}  // namespace typeflat::detail
