#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <span>
#include <string>
#include <system_error>

namespace typeflat::bench::jobs {

/// A file through POSIX calls, which throw when they fail.
class Descriptor {
 public:
  Descriptor(const std::string& path, int flags)
      : path_(path), number_(checked(open(path.c_str(), flags, 0666))) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  void write(std::int64_t offset, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t done = checked(pwrite(number_, bytes.data(), bytes.size(), offset));
      bytes = bytes.subspan(static_cast<std::size_t>(done));
      offset += done;
    }
  }
  /// Leaves alone what lies past the end of the file.
  void read(std::int64_t offset, std::span<std::byte> bytes) const {
    for (ssize_t done = 1; done > 0 && !bytes.empty(); offset += done) {
      done = checked(pread(number_, bytes.data(), bytes.size(), offset));
      bytes = bytes.subspan(static_cast<std::size_t>(done));
    }
  }
  [[nodiscard]] std::int64_t size() const { return checked(lseek(number_, 0, SEEK_END)); }
  void sync() const { checked(fsync(number_)); }
  void drop_from_cache() const {
    sync();
    posix_fadvise(number_, 0, 0, POSIX_FADV_DONTNEED);
  }

 private:
  template <class Result>
  Result checked(Result result) const {
    if (result < 0) throw std::system_error(errno, std::generic_category(), path_);
    return result;
  }

  std::string path_;
  int number_;
};

}  // namespace typeflat::bench::jobs
