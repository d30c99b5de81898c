#pragma once

#include <sched.h>

#include "host_types.hpp"

// Collectives that give up the core while they wait, which MPICH's own do not.
namespace typeflat::test {

/// Each rank's `value`. No rank returns before all have come.
inline Numbers from_all(int64_t value) {
  Numbers values(at(world_size()));
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) sched_yield();
  return values;
}

inline void meet() { from_all(0); }

}  // namespace typeflat::test
