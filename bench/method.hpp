#pragma once

#include "io_workloads.hpp"
#include "typeflat/typeflat.h"

namespace typeflat::bench {

/// A way to do I/O: the host ("default", "tuned", "contiguous"), "staged", or typeflat through "file", "c",
/// "fortran" or "drop_in". Opening and closing are not timed.
class Method {
 public:
  Method(const std::string& name, const ScratchFile& scratch);
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  ~Method();

  void view(const Workload& work);
  void write(const Workload& work, const std::byte* memory);
  void read(const Workload& work, std::byte* memory);
  File& file() { return *file_; }

 private:
  bool is_staged_;
  bool is_fortran_;
  bool is_drop_in_;
  std::unique_ptr<File> file_;
  typeflat_file c_file_ = nullptr;
  MPI_File handle_ = MPI_FILE_NULL;
};

}  // namespace typeflat::bench
