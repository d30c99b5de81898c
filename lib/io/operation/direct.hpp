#pragma once

#include "memory/request.hpp"
#include "window_writer.hpp"

namespace typeflat::detail {

/// Moves a request that is not empty by this rank alone, a window at a time. Returns the bytes moved, which
/// are its first ones.
int64_t move_directly(Channel& channel, Flow flow, SortedRequest& request, Manners manners, IoReport& report);

}  // namespace typeflat::detail
