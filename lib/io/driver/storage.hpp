#pragma once

#include <atomic>
#include <mutex>

#include "driver.hpp"
#include "typeflat/io_report.hpp"

namespace typeflat::detail {

/// Whole transfers on a Driver, and what it takes for other clients to see them.
class Storage {
 public:
  explicit Storage(std::unique_ptr<Driver> driver)
      : driver_(std::move(driver)), file_system_(driver_->file_system()) {}

  [[nodiscard]] Driver& driver() const { return *driver_; }
  [[nodiscard]] const FileSystem& file_system() const { return file_system_; }

  /// Writes every byte, or throws.
  void write(int64_t offset, const std::byte* data, int64_t size, IoReport& report) {
    move(Write, offset, const_cast<std::byte*>(data), size, report);
  }
  /// Returns the bytes read, which are fewer only at the end of the file.
  int64_t read(int64_t offset, std::byte* data, int64_t size, IoReport& report) {
    return move(Read, offset, data, size, report);
  }
  /// Stores to no byte but the shares'. Returns false if it could not store them all.
  bool write_mapped(std::span<const Share> shares, Range hull, IoReport& report);

  /// Makes this rank's writes visible at the server.
  void settle() {
    if (file_system_.writes_behind) settle_now();
  }
  /// Another rank has changed the file, so this one's cache may be out of date.
  void distrust_cache() { is_stale_ = file_system_.caches_reads; }
  void before_reading() {
    if (file_system_.caches_reads) refresh();
    if (file_system_.settles_each_call) driver_->settle();
  }
  void after_writing() {
    if (file_system_.settles_each_call) settle();
  }

  [[nodiscard]] int64_t size();
  void resize(int64_t size);
  void preallocate(int64_t size);
  /// Flushes this rank's changes, and lets it see those that others have flushed.
  void sync();

 private:
  int64_t move(Flow flow, int64_t offset, std::byte* data, int64_t size, IoReport& report);
  template <class Action>
  void lower(std::atomic<bool>& flag, Action action);
  void note_change();
  void settle_now();
  void refresh();

  std::unique_ptr<Driver> driver_;
  FileSystem file_system_;
  std::mutex lowering_;
  std::atomic<bool> is_dirty_ = false;
  std::atomic<bool> is_unsettled_ = false;
  std::atomic<bool> is_stale_ = false;
};

}  // namespace typeflat::detail
