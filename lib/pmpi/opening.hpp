#pragma once

#include "files.hpp"

// Whether typeflat or the host serves a file.
namespace typeflat::pmpi {

int open_file(decltype(&PMPI_File_open) host, MPI_Comm comm, const char* path, int amode, MPI_Info info,
              MPI_File* handle);
int close_file(decltype(&PMPI_File_close) host, MPI_File* handle);

/// Collective. Hosts have their own idea of external32, so it must not depend on how many files are open.
void serve_if_external(FileState& file, MPI_File handle, const char* representation);

}  // namespace typeflat::pmpi
