#pragma once

#include <mpi.h>

#include <vector>

#include "typeflat/decomposition.hpp"

// Decompositions over a communicator.
namespace typeflat {

/// The caller's block of `global`. Entries of `grid` that are 0, or all if it is empty, are chosen by cutting
/// the longest blocks first. Throws unless the grid then has the ranks of `comm`. Not collective.
Decomposition decompose(MPI_Comm comm, const Shape& global, const Coordinates& ghosts = {},
                        const Coordinates& grid = {});

/// One `MPI_Sendrecv` of a halo exchange: pack `edge` for rank `to`, and unpack `halo` from rank `from`. Both
/// are `bytes` long. A rank that does not exist is `MPI_PROC_NULL`, and what would come from it is empty.
struct HaloStep {
  Layout edge;
  Layout halo;
  int to;
  int from;
  int bytes;
};

/// The steps that fill the ghost cells between ranks, corners included, if they are taken in order. Make them
/// once.
std::vector<HaloStep> halo_steps(const Decomposition& part, const Layout& type, bool periodic = false);

}  // namespace typeflat
