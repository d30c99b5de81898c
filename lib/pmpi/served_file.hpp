#pragma once

#include "driver/host_file.hpp"
#include "handlers.hpp"
#include "host_classes.hpp"
#include "ongoing.hpp"

namespace typeflat::pmpi {

using namespace detail;

/// A view's type as the program gave it, for `MPI_File_get_view`.
class ViewType {
 public:
  explicit ViewType(MPI_Datatype type = MPI_BYTE)
      : predefined_(Envelope(type).is_predefined() ? type : MPI_DATATYPE_NULL) {}
  /// For the program to free, unless it is predefined.
  [[nodiscard]] MPI_Datatype copy(const Layout& layout) const {
    return predefined_ != MPI_DATATYPE_NULL ? predefined_ : to_datatype(layout).release();
  }

 private:
  MPI_Datatype predefined_;
};

/// A file that the drop-in opened. The host has never seen its handle.
struct ServedFile {
  ServedFile(MPI_Comm comm, const std::string& path, int amode, MPI_Info info)
      : open(comm, path, amode, info, Quirks::of_host()) {}

  OpenFile open;
  MPI_File handle = MPI_FILE_NULL;
  Handler handler;
  ViewType etype;
  ViewType filetype;
  Ongoing split;  ///< A split collective that has begun.
  /// The same file, opened for a view whose data only the host can convert.
  std::optional<HostFile> host;
  bool has_hosts_view = false;
};

/// Gives `file` a handle, and keeps it until it is forgotten.
MPI_File remember(std::unique_ptr<ServedFile> file);
std::unique_ptr<ServedFile> forget(MPI_File handle);
/// Null for a handle of the host's.
ServedFile* served(MPI_File handle);

MPI_Fint to_fortran(MPI_Fint (*host)(MPI_File), MPI_File handle);
MPI_File from_fortran(MPI_File (*host)(MPI_Fint), MPI_Fint number);

/// Raises `code`, unless it is success, on the file's error handler, and returns it.
inline int raised(ServedFile& file, int code) {
  if (code != MPI_SUCCESS) file.handler.raise(file.handle, code);
  return code;
}

/// Runs `action`, and raises what it throws, in the class that the host gives it in that kind of call.
template <class Action>
int guarded(ServedFile& file, CallKind kind, Action action) {
  Failure failure;
  failure.attempt(action);
  const auto& error = failure.error();
  return error ? raised(file, hosts_code(file.open.quirks(), kind, *error)) : MPI_SUCCESS;
}

/// Calls `Serve(file, arguments...)` on a file of the drop-in, and the host on any other.
template <auto Serve, CallKind Kind = CallKind::Other>
struct OnFile {
  template <class... Arguments>
  int operator()(int (*host)(MPI_File, Arguments...), MPI_File handle, Arguments... arguments) const {
    ServedFile* const file = served(handle);
    if (file == nullptr) return host(handle, arguments...);
    return guarded(*file, Kind, [&] { Serve(*file, arguments...); });
  }
};

/// The same for a call that depends on the view, and goes to the host while that has it. The host's file is
/// never a sequential one, so a call that `Seeks` in such a file stays here, to be refused.
template <auto Serve, CallKind Kind = CallKind::Other, bool Seeks = false>
struct OnView {
  template <class... Arguments>
  int operator()(int (*host)(MPI_File, Arguments...), MPI_File handle, Arguments... arguments) const {
    ServedFile* const file = served(handle);
    if (file != nullptr && (!file->has_hosts_view || (Seeks && !file->open.is_seekable())))
      return guarded(*file, Kind, [&] { Serve(*file, arguments...); });
    const int code = host(file != nullptr && file->host ? file->host->get() : handle, arguments...);
    if constexpr (requires { Serve.size_of(arguments...); }) {
      if (Tick::is_enabled && code == MPI_SUCCESS)
        note_hosts_transfer(file != nullptr, Serve.size_of(arguments...));
    }
    return file != nullptr ? raised(*file, code) : code;
  }
};

}  // namespace typeflat::pmpi
