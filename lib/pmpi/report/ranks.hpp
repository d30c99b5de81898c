#pragma once

#include <mpi.h>

#include "accounts.hpp"

// Some ranks may run without the drop-in or without the report, so nothing here is collective over the world.
// A circle is a set of ranks that have opened a file together, and so know of each other that they will take
// part.
namespace typeflat::pmpi {

/// Every rank of `comm` must call this, but none waits.
void join_circle(MPI_Comm comm);

/// Collective over each of this rank's circles. Hands the accounts to the lowest rank of each, and leaves the
/// others with none. Returns whether this rank is left to speak for a circle.
bool sum_over_circles(Accounts& accounts);

}  // namespace typeflat::pmpi
