#include "opening.hpp"

#include "served_file.hpp"

namespace typeflat::pmpi {

int open_file(decltype(&PMPI_File_open) host, MPI_Comm comm, const char* path, int amode, MPI_Info info,
              MPI_File* handle) {
  if (HostFile::is_being_opened() || handle == nullptr) return host(comm, path, amode, info, handle);
  Failure failure;
  failure.attempt([&] {
    require_mpi();
    *handle = remember(std::make_unique<ServedFile>(comm, path != nullptr ? path : "", amode, info));
  });
  return failure.error() ? host(comm, path, amode, info, handle) : MPI_SUCCESS;
}

int close_file(decltype(&PMPI_File_close) host, MPI_File* handle) {
  ServedFile* const file = handle != nullptr ? served(*handle) : nullptr;
  if (file == nullptr) return host(handle);
  MPI_File own = file->handle;
  const int hosts = file->host ? file->host->close() : MPI_SUCCESS;
  Failure failure;
  failure.attempt([&] { file->open.close(); });
  // The handler must not find a file that it could close again.
  const std::unique_ptr<ServedFile> closed = forget(own);
  *handle = MPI_FILE_NULL;
  closed->handle = MPI_FILE_NULL;
  if (hosts != MPI_SUCCESS) return raised(*closed, hosts);
  return guarded(*closed, CallKind::Other, [&] { failure.rethrow(); });
}

}  // namespace typeflat::pmpi
