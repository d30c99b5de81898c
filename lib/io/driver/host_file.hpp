#pragma once

#include <string>

#include "host.hpp"

namespace typeflat::detail {

/// Owns a file of the host MPI, whose errors return.
class HostFile {
 public:
  /// Collective over `comm`. Throws the host's error.
  HostFile(MPI_Comm comm, const std::string& path, int amode, MPI_Info info);
  /// On this rank alone, of a file in memory that has no name.
  static HostFile anonymous();
  HostFile(HostFile&& other) noexcept : handle_(std::exchange(other.handle_, MPI_FILE_NULL)) {}
  HostFile& operator=(HostFile&&) = delete;
  ~HostFile();

  [[nodiscard]] MPI_File get() const { return handle_; }
  /// Returns the host's code.
  int close();

  /// Returns the host's code.
  static int remove(const std::string& path);

 private:
  MPI_File handle_ = MPI_FILE_NULL;
};

}  // namespace typeflat::detail
