#pragma once

#include "memory/request.hpp"
#include "window_writer.hpp"

namespace typeflat::detail {

/// Collective, for a call that fits one window: each rank sends the first one a letter with its runs and any
/// data, and gets one answer. Returns the bytes moved. A failure of the file is thrown on every rank, and one
/// in delivering what was read is left in `failure`.
int64_t move_gathered(Channel& channel, Flow flow, SortedRequest& request, const Manners& manners,
                      IoReport& report, Failure& failure);

}  // namespace typeflat::detail
