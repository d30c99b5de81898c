#pragma once

#include "measure.hpp"

namespace typeflat::bench::jobs {

/// A folder that all ranks share, removed with its files at the end of its scope.
class ScratchFolder {
 public:
  /// Collective. Throws `std::invalid_argument` on all ranks if `parent` will not do.
  explicit ScratchFolder(const std::string& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// A name that no cache has seen. Ranks that ask equally often get the same.
  std::string new_path() { return path_ + '/' + std::to_string(names_++); }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  int64_t names_ = 0;
};

/// Where jobs run.
struct Place {
  std::string mpi;
  std::string mpi_io;
  std::string file_system;
  int ranks;
  int64_t nodes;
  double small_write_seconds;
  bool has_nonblocking_collectives;
};

/// Collective.
Place survey(ScratchFolder& folder);

}  // namespace typeflat::bench::jobs
