#pragma once

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

// What cases tagged [cluster] need where each node has a file cache of its own. Elsewhere it does nothing.
namespace typeflat::test {

/// Where the file server keeps the files of the temporary folder.
inline const char* server_folder() { return std::getenv("TYPEFLAT_TEST_SERVER_FOLDER"); }
inline bool is_on_cluster() { return server_folder() != nullptr; }

/// Collective: what MPI asks for before one rank may look at another's writes.
template <class Sync>
void share_between_nodes(Sync sync) {
  if (!is_on_cluster()) return;
  sync();
  MPI_Barrier(MPI_COMM_WORLD);
  sync();
}

/// Takes what plain POSIX calls on this node wrote to `path` to the server.
inline void flush_to_server(const std::string& path) {
  if (!is_on_cluster()) return;
  const int descriptor = open(path.c_str(), O_RDWR);
  fsync(descriptor);
  close(descriptor);
}

/// Where `path` can be read past every client's cache.
inline std::filesystem::path at_server(const std::filesystem::path& path) {
  return is_on_cluster() ? server_folder() / path.filename() : path;
}

}  // namespace typeflat::test
