#pragma once

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "scratch_folder.hpp"

namespace typeflat::test {

/// Each rank's own FUSE mount of one folder. Like a network file system's client, it caches sizes, names and
/// their absence. Without bindfs or the right to mount, the test counts as skipped.
class CachingClient {
 public:
  CachingClient() {
    const std::string server = folder_ / "server";
    std::filesystem::create_directory(server);
    std::filesystem::create_directory(mount_);
    const std::string sign = "/mounted" + std::to_string(world_rank());
    store(server + sign, {});
    daemon_ = fork();
    if (daemon_ == 0) {
      // It must survive a kill of the job's process group just long enough to unmount.
      setsid();
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      execlp("bindfs", "bindfs", "-f", "--no-allow-other", "-o",
             "attr_timeout=600,entry_timeout=600,negative_timeout=600", server.c_str(), mount_.c_str(),
             nullptr);
      _exit(1);
    }
    while (daemon_ > 0 && !std::filesystem::exists(mount_ + sign)) {
      if (waitpid(daemon_, nullptr, WNOHANG) != 0) daemon_ = -1;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    mounted_ = daemon_ > 0 ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &mounted_, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (!is_mounted()) std::cout << "skipped: cannot mount with bindfs\n";
  }
  CachingClient(const CachingClient&) = delete;
  CachingClient& operator=(const CachingClient&) = delete;
  ~CachingClient() {
    if (daemon_ <= 0) return;
    kill(daemon_, SIGTERM);  // It unmounts as it ends.
    waitpid(daemon_, nullptr, 0);
  }

  [[nodiscard]] bool is_mounted() const { return mounted_ != 0; }
  /// The one file of a test, as this rank reaches it.
  [[nodiscard]] std::string file() const { return mount_ + "/file"; }
  [[nodiscard]] std::string file_on_server() const { return folder_ / "server/file"; }

 private:
  ScratchFolder folder_;
  std::string mount_ = folder_ / ("client" + std::to_string(world_rank()));
  pid_t daemon_ = -1;
  int mounted_ = 0;
};

}  // namespace typeflat::test
