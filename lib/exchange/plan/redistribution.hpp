#pragma once

#include "connect.hpp"
#include "typeflat/array_exchange.hpp"

namespace typeflat::detail::exchanging {

/// `redistribution`, on a rank that may have met a `failure` already.
Exchange connect_holdings(MPI_Comm comm, Failure failure, const Holding& from, const Holding& to,
                          const AnyType& type);

}  // namespace typeflat::detail::exchanging
