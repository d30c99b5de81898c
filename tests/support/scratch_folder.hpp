#pragma once

#include <filesystem>
#include <fstream>

#include "host_types.hpp"

namespace typeflat::test {

/// An empty folder that all ranks share, removed with its contents at the end of its scope.
class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directory(path()); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    if (std::uncaught_exceptions() == 0) MPI_Barrier(MPI_COMM_WORLD);
    std::error_code ignored;
    if (world_rank() == 0) std::filesystem::remove_all(path(), ignored);
  }

  [[nodiscard]] std::string path() const { return name_.path() + ".folder"; }
  [[nodiscard]] std::string operator/(const std::string& name) const { return path() + '/' + name; }

 private:
  ScratchFile name_;
};

/// The working directory for one scope.
class WorkingIn {
 public:
  explicit WorkingIn(const ScratchFolder& folder) { std::filesystem::current_path(folder.path()); }
  WorkingIn(const WorkingIn&) = delete;
  WorkingIn& operator=(const WorkingIn&) = delete;
  ~WorkingIn() { std::filesystem::current_path(before_); }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

inline void store(const std::string& path, const Bytes& contents) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(contents.data()), std::ssize(contents));
}

template <class T = std::byte>
std::vector<T> stored(const std::string& path) {
  std::vector<T> values(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(std::span(values))));
  return values;
}

}  // namespace typeflat::test
