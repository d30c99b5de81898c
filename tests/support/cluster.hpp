#pragma once

#include <fcntl.h>
#include <mpi.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

// What cases tagged [cluster] need where each node has a file cache of its own. Elsewhere it does nothing.
namespace typeflat::test {

inline bool is_on_cluster() { return std::getenv("TYPEFLAT_TEST_CLUSTER") != nullptr; }

/// Collective: what MPI asks for before one rank may look at another's writes.
template <class Sync>
void share_between_nodes(Sync sync) {
  if (!is_on_cluster()) return;
  sync();
  MPI_Barrier(MPI_COMM_WORLD);
  sync();
}

/// The same for plain POSIX access to `path` from this node.
inline void catch_up_with_server(const std::string& path) {
  if (!is_on_cluster()) return;
  const int descriptor = open(path.c_str(), O_RDWR);
  struct statx status{};
  fsync(descriptor);
  statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE, &status);
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  close(descriptor);
}

}  // namespace typeflat::test
