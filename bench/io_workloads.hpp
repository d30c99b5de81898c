#pragma once

#include "harness.hpp"

namespace typeflat::bench {

/// One rank's part in a collective access.
struct Workload {
  MPI_Datatype memory_type = MPI_BYTE;
  int count = 1;
  MPI_Datatype etype = MPI_BYTE;
  MPI_Datatype filetype = MPI_BYTE;
  int64_t displacement = 0;
  int steps = 1;  ///< Equal calls on one view.
};

std::vector<std::string> workload_names();

/// About `size` bytes on each rank, over all steps.
Workload make_workload(HostTypes& host, const std::string& name, int64_t size);

/// This rank's requests in an E3SM decomposition map, in elements and in memory order. The map's ranks are
/// folded onto those that are running.
struct DecompositionMap {
  List requests;
  int64_t elements = 1;  ///< In the whole array.
};
DecompositionMap read_map(const std::string& path);

}  // namespace typeflat::bench
