#pragma once

#include "host_types.hpp"

namespace typeflat::test {

/// 401 KiB of ints in short runs, a KiB every 256 KiB: they span 100 MiB, and touch under 2 MiB of pages.
constexpr int clustered_ints = 401 * 256;

inline MPI_Datatype clusters(HostTypes& host) {
  return HostTypes::committed(
      host.make(MPI_Type_create_hvector, 401, 1, 256 << 10, host.make(MPI_Type_vector, 128, 2, 4, MPI_INT)));
}

}  // namespace typeflat::test
