#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

namespace typeflat::test {

enum class FileCall : std::uint8_t { Read, Write, Flush };

/// Sees this process's `pread`, `pwrite`, `fsync` and their kin on one file, from any library and thread.
/// Only one may exist at a time.
class FileWatch {
 public:
  struct Traffic {
    std::atomic<std::int64_t> calls = 0;
    std::atomic<std::int64_t> bytes = 0;
    std::atomic<std::int64_t> largest = 0;
  };

  explicit FileWatch(const std::string& path, std::function<void(FileCall)> before_call = {});
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();

  /// Makes a system call, which returns the bytes that it moved, under the eyes of the current watch.
  static ssize_t pass(FileCall kind, int descriptor, const std::function<ssize_t()>& call);

  Traffic reads;
  Traffic writes;
  Traffic flushes;

 private:
  dev_t device_ = 0;
  ino_t inode_ = 0;
  std::function<void(FileCall)> before_call_;
};

}  // namespace typeflat::test
