#pragma once

#include "host.hpp"

namespace typeflat::pmpi {

/// An error code of the error's class, whose `MPI_Error_string` is its message.
int code_for(int error_class, const char* text);

}  // namespace typeflat::pmpi
