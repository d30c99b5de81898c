#include "host_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "driver.hpp"

namespace typeflat::detail {
namespace {

/// Keeps the program's default error handler for files out of one call. Where another thread could inherit
/// the stand-in, the program's stays in place.
template <class Call>
int with_errors_returned(Call call) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
  const bool is_replaced = handler != MPI_ERRORS_RETURN && !has_concurrent_threads();
  if (is_replaced) MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  const int code = call();
  if (is_replaced) MPI_File_set_errhandler(MPI_FILE_NULL, handler);
  // MPICH 4 lets a file inherit a handler without counting it, and then counts it off. This makes up for it.
  if (!host_is_mpich || is_replaced) MPI_Errhandler_free(&handler);
  return code;
}

}  // namespace

HostFile::HostFile(MPI_Comm comm, const std::string& path, int amode, MPI_Info info) {
  const int code =
      with_errors_returned([&] { return MPI_File_open(comm, path.c_str(), amode, info, &handle_); });
  if (code != MPI_SUCCESS) fail_as_host(code, "open of \"" + path + '"');
  MPI_File_set_errhandler(handle_, MPI_ERRORS_RETURN);
}

HostFile HostFile::anonymous() {
  const int descriptor = memfd_create("typeflat", MFD_CLOEXEC);
  if (descriptor < 0) fail_as_system(errno, "creation", "a file in memory");
  const auto close_descriptor = [](const int* number) { ::close(*number); };
  const std::unique_ptr<const int, decltype(close_descriptor)> closing(&descriptor);
  return {private_self(), "/proc/self/fd/" + std::to_string(descriptor), MPI_MODE_RDWR, MPI_INFO_NULL};
}

HostFile::~HostFile() {
  if (handle_ != MPI_FILE_NULL && !is_finalized()) close();
}

int HostFile::close() {
  MPI_File handle = std::exchange(handle_, MPI_FILE_NULL);
  return MPI_File_close(&handle);
}

int HostFile::remove(const std::string& path) {
  return with_errors_returned([&] { return MPI_File_delete(path.c_str(), MPI_INFO_NULL); });
}

}  // namespace typeflat::detail
