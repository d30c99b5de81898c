#pragma once

#include "connect.hpp"
#include "typeflat/decomposition.hpp"

namespace typeflat::detail::exchanging {

/// One send and one receive for each face, edge and corner of `part`, which must be that of this rank.
Transfers halo_transfers(const Group& group, const Decomposition& part, const Layout& type,
                         const Coordinates& periods);

}  // namespace typeflat::detail::exchanging
