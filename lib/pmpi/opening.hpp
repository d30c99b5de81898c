#pragma once

#include <mpi.h>

namespace typeflat::pmpi {

/// Whatever typeflat cannot open, the host opens, or refuses in its own words.
int open_file(decltype(&PMPI_File_open) host, MPI_Comm comm, const char* path, int amode, MPI_Info info,
              MPI_File* handle);
int close_file(decltype(&PMPI_File_close) host, MPI_File* handle);
/// The host's, and defined only for the report to see its time.
inline int delete_file(decltype(&PMPI_File_delete) host, const char* path, MPI_Info info) {
  return host(path, info);
}

}  // namespace typeflat::pmpi
