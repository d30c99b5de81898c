#pragma once

#include <sys/mount.h>

#include <filesystem>
#include <iostream>

#include "host_types.hpp"

namespace typeflat::test {

/// A file system of 1 MiB that all ranks share. Without the right to mount, the test counts as skipped.
class SmallDisk {
 public:
  SmallDisk() {
    if (world_rank() == 0 && std::filesystem::create_directory(path()))
      mounted_ = mount("tmpfs", path().c_str(), "tmpfs", 0, "size=1m") == 0 ? 1 : 0;
    MPI_Bcast(&mounted_, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (!is_mounted()) std::cout << "skipped: no right to mount a small disk\n";
  }
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;
  ~SmallDisk() {
    if (world_rank() != 0) return;
    umount2(path().c_str(), MNT_DETACH);
    std::filesystem::remove(path());
  }

  [[nodiscard]] bool is_mounted() const { return mounted_ != 0; }
  [[nodiscard]] std::string path() const { return name_.path() + ".disk"; }

 private:
  ScratchFile name_;
  int mounted_ = 0;
};

}  // namespace typeflat::test
