#pragma once

#include <map>

#include "errors.hpp"
#include "open_file.hpp"
#include "report.hpp"

namespace typeflat::pmpi {

using namespace detail;

/// A view's type as the program gave it, for `MPI_File_get_view`.
class ViewType {
 public:
  ViewType() = default;
  ViewType(MPI_Datatype type, bool is_external);
  /// For the program to free, unless it is predefined.
  [[nodiscard]] MPI_Datatype copy(const Layout& layout) const;

 private:
  MPI_Datatype predefined_ = MPI_BYTE;
  Datatype duplicate_;
};

/// What goes with a file handle. The handle is the host's own, so its error handler, group and Fortran form
/// work as ever; while typeflat serves the file, no data goes through it.
struct FileState {
  std::unique_ptr<OpenFile> open;
  std::optional<Path> left_to_host;
  /// What it takes to serve the file later after all.
  struct Later {
    Later(MPI_Comm comm, std::string name) : group(comm), path(std::move(name)) {}
    Group group;
    std::string path;
  };
  std::unique_ptr<Later> later;
  std::map<std::string, std::string> view_hints;  ///< Which the host's handle has not seen.
  ViewType etype;
  ViewType filetype;
  std::optional<int64_t> split_bytes;  ///< Of a split collective that has begun.
};

/// Null for a handle that the program did not open.
FileState* state_of(MPI_File handle);
void remember(MPI_File handle, std::unique_ptr<FileState> state);
std::unique_ptr<FileState> forget(MPI_File handle);
std::size_t remembered_count();

/// Runs `action`. MPICH reports a valid type that does not suit the file as an I/O error, so this does too.
template <class Action>
auto with_host_classes(const Failure& earlier, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    if (!host_is_mpich || error.error_class() != ErrorClass::Type || earlier.error()) throw;
    throw Error(ErrorClass::Io, error.what());
  }
}

/// Runs `action`, and raises what it throws on the file's error handler.
template <class Action>
int guarded(MPI_File handle, Action action) {
  Failure failure;
  failure.attempt(action);
  const auto& error = failure.error();
  if (!error) return MPI_SUCCESS;
  const int code = code_for(*error);
  MPI_File_call_errhandler(handle, code);
  return code;
}

/// Calls `Serve(state, arguments...)` if typeflat serves the file, and the host otherwise.
template <auto Serve>
struct OnFile {
  template <class... Arguments>
  int operator()(int (*host)(MPI_File, Arguments...), MPI_File handle, Arguments... arguments) const {
    FileState* const file = state_of(handle);
    if (file == nullptr) return host(handle, arguments...);
    const std::optional<Path> reason = file->left_to_host;
    if (!reason) return guarded(handle, [&] { Serve(*file, arguments...); });
    const Tick tick;
    const int code = host(handle, arguments...);
    if constexpr (requires { Serve.size_of(arguments...); }) {
      if (Tick::is_enabled && code == MPI_SUCCESS) tick.count(*reason, Serve.size_of(arguments...));
    }
    return code;
  }
};

}  // namespace typeflat::pmpi
