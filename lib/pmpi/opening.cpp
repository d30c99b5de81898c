#include "opening.hpp"

namespace typeflat::pmpi {
namespace {

/// A served file takes two more descriptors and communicators, of which programs must not run out.
constexpr std::size_t most_served_files = 64;

/// Collective, with the same answer on every rank.
std::optional<Path> reason_to_decline(MPI_Comm comm, const std::string& path) {
  int initialized = 0;
  MPI_Initialized(&initialized);
  int reason = initialized == 0 || !posix_name(path) ? 2 : remembered_count() >= most_served_files ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &reason, 1, MPI_INT, MPI_MAX, comm);
  if (reason == 0) return std::nullopt;
  return reason == 1 ? Path::TooManyFiles : Path::NotOpened;
}

thread_local bool is_own_open = false;

void try_to_serve(FileState& file, MPI_Comm comm, const std::string& path, int amode, MPI_Info info) {
  constexpr int done_by_host = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE;
  // Another thread's write counts as another writer.
  int threads = MPI_THREAD_SINGLE;
  MPI_Query_thread(&threads);
  if (threads == MPI_THREAD_MULTIPLE) amode &= ~MPI_MODE_UNIQUE_OPEN;
  is_own_open = true;
  Failure().attempt([&] {
    file.open = std::make_unique<OpenFile>(comm, path, amode & ~done_by_host, info, Strictness::LikeHosts);
  });
  is_own_open = false;
  if (!file.open) file.left_to_host = Path::NotOpened;
}

}  // namespace

void serve_if_external(FileState& file, MPI_File handle, const char* representation) {
  Tally tally;
  tally.highest[0] = is_external32(representation) ? 1 : 0;
  int amode = 0;
  int is_atomic = 0;
  MPI_File_get_amode(handle, &amode);
  MPI_File_get_atomicity(handle, &is_atomic);
  if ((amode & MPI_MODE_SEQUENTIAL) != 0 || file.later->group.agree({}, tally).highest[0] == 0) return;
  const auto later = std::move(file.later);
  try_to_serve(file, later->group.comm(), later->path, amode, MPI_INFO_NULL);
  if (file.open) file.open->is_atomic = is_atomic != 0;
}

int open_file(decltype(&PMPI_File_open) host, MPI_Comm comm, const char* path, int amode, MPI_Info info,
              MPI_File* handle) {
  const int code = host(comm, path, amode, info, handle);
  if (code != MPI_SUCCESS || is_own_open) return code;
  return guarded(*handle, [&] {
    auto file = std::make_unique<FileState>();
    file->left_to_host = reason_to_decline(comm, path);
    if (!file->left_to_host) try_to_serve(*file, comm, path, amode, info);
    if (file->left_to_host == Path::TooManyFiles)
      file->later = std::make_unique<FileState::Later>(comm, path);
    remember(*handle, std::move(file));
  });
}

int close_file(decltype(&PMPI_File_close) host, MPI_File* handle) {
  auto file = handle != nullptr ? forget(*handle) : nullptr;
  const int own = file && file->open ? guarded(*handle, [&] { file->open->close(); }) : MPI_SUCCESS;
  file.reset();
  const int hosts = host(handle);
  return own != MPI_SUCCESS ? own : hosts;
}

}  // namespace typeflat::pmpi
