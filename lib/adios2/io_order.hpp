#pragma once

#include <adios2.h>

#include "typeflat/box.hpp"

namespace typeflat::detail {

/// The order of the IO that opened `engine`. Throws if this ADIOS2 keeps it in an unknown place.
Order io_order_of(const ::adios2::Engine& engine);

}  // namespace typeflat::detail
