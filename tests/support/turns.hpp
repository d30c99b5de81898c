#pragma once

#include "host_types.hpp"

namespace typeflat::test {

/// Runs `action` on one rank, while the others wait in MPI_Recv.
template <class Action>
void only_on(int rank, Action action) {
  if (world_rank() != rank) {
    MPI_Recv(nullptr, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return;
  }
  action();
  for (int other = 0; other < world_size(); ++other) {
    if (other != rank) MPI_Send(nullptr, 0, MPI_BYTE, other, 0, MPI_COMM_WORLD);
  }
}

}  // namespace typeflat::test
