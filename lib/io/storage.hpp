#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "host.hpp"
#include "system.hpp"
#include "typeflat/io_report.hpp"

namespace typeflat::detail {

/// This rank's way to a file: a descriptor on ext4, XFS and tmpfs, where the host would only add its own
/// cost, and otherwise a handle of the host's. Nothing here is collective: that handle is this rank's alone,
/// with a view of plain bytes, so that a failure cannot leave another rank waiting inside the host.
class Storage {
 public:
  Storage(std::string path, int amode, MPI_Info info, bool may_bypass_host);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] bool is_local() const { return is_local_; }
  [[nodiscard]] bool can_map() const { return can_map_; }

  /// The stripe size that the host reports, or 0.
  [[nodiscard]] int64_t stripe() const;
  [[nodiscard]] int64_t size() const;

  /// Writes every byte, or throws.
  void write(int64_t offset, const std::byte* data, int64_t size, IoReport& report) {
    move(true, offset, const_cast<std::byte*>(data), size, report);
  }
  /// Returns the bytes read, which are fewer only at the end of the file.
  int64_t read(int64_t offset, std::byte* data, int64_t size, IoReport& report) {
    return move(false, offset, data, size, report);
  }
  /// Either of the two.
  int64_t move(bool writes, int64_t offset, std::byte* data, int64_t size, IoReport& report);
  /// Allocates and maps [offset, offset + size), and lets `store` write to it. Returns false if it could not.
  bool write_mapped(int64_t offset, int64_t size, const std::function<void(std::byte*)>& store,
                    IoReport& report);

  void resize(int64_t size);
  void preallocate(int64_t size);
  void set_info(MPI_Info info);
  void sync();
  void close();
  void remove() const;

 private:
  void probe(const std::string& name, int amode, bool may_bypass_host);
  [[nodiscard]] bool is_own() const { return descriptor_ >= 0; }
  void flush_own();

  int64_t move_once(bool writes, int64_t offset, std::byte* data, int64_t size);
  /// Throws unless `code` is success, with the cause from `errno` where that tells more than the host.
  void check_call(int code, const char* action) const;
  void check_system(bool succeeded, const char* action) const;

  std::string path_;

  MPI_File host_ = MPI_FILE_NULL;
  int descriptor_ = -1;
  bool is_local_ = false;
  bool can_map_ = false;
  std::atomic<bool> is_dirty_ = false;
  std::atomic<bool> has_mapped_ = false;
};

}  // namespace typeflat::detail
