#pragma once

#include <memory>

#include "check.hpp"

namespace typeflat::detail {

/// Uninitialised memory. Up to 32 MiB of what is given back is kept for the next taker, since first touching
/// fresh pages costs several times as much as packing into them.
std::shared_ptr<std::byte> take_buffer(int64_t size);

}  // namespace typeflat::detail
