#include "opening.hpp"

#include "served_file.hpp"

namespace typeflat::pmpi {

namespace {

/// Collective, after the host has opened a file. Every rank of `comm` has the drop-in.
void note_hosts_open(MPI_Comm comm, const Error& reason) {
  int are_all_summed = OpenFile::wants_sums ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &are_all_summed, 1, MPI_INT, MPI_MIN, comm);
  if (Tick::is_enabled) note_open(comm, are_all_summed != 0, reason.what());
}

}  // namespace

int open_file(decltype(&PMPI_File_open) host, MPI_Comm comm, const char* path, int amode, MPI_Info info,
              MPI_File* handle) {
  if (handle == nullptr) return host(comm, path, amode, info, handle);
  const std::string name = path != nullptr ? path : "";
  Failure failure;
  failure.attempt([&] {
    require_mpi();
    // A program that loads the drop-in itself has started MPI without it.
    if (Tick::is_enabled) start_report();
    *handle = remember(std::make_unique<ServedFile>(comm, name, amode, info));
  });
  const auto& refusal = failure.error();
  if (!refusal) {
    if (Tick::is_enabled) note_open(comm, served(*handle)->open.do_all_want_sums(), "");
    return MPI_SUCCESS;
  }
  std::optional<HostHints> hints;
  Failure().attempt([&] {
    require_mpi();
    hints.emplace(name, info);
  });
  const int code = host(comm, path, amode, hints ? hints->get() : info, handle);
  if (code == MPI_SUCCESS) note_hosts_open(comm, *refusal);
  return code;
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
