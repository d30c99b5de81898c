#pragma once

#include "host_types.hpp"

namespace typeflat::test {

/// A new communicator of all ranks, whose host names tell of the nodes in `places`. That repeats if it is too
/// short. On a cluster, the nodes are the real ones.
class PretendedNodes {
 public:
  explicit PretendedNodes(const Ints& places);
  PretendedNodes(const PretendedNodes&) = delete;
  PretendedNodes& operator=(const PretendedNodes&) = delete;
  ~PretendedNodes();

  [[nodiscard]] MPI_Comm comm() const { return comm_; }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

/// In blocks, in turn, and unevenly with a rank alone. A cluster has only its own.
std::vector<Ints> placements();

/// Has `shmget` refuse typeflat's segments in this process.
void refuse_shared_memory(bool refuses);

/// How many of this process's descriptors lead to the file that was made as `path`.
int64_t descriptors_of(const std::string& path);

}  // namespace typeflat::test
