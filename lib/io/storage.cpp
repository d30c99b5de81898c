#include "storage.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "hints.hpp"
#include "stopwatch.hpp"

namespace typeflat::detail {
namespace {

constexpr int64_t largest_call = int64_t{1} << 30;
/// Up to this size, the host's own cost shows, and a local file is reached without it.
constexpr int64_t largest_own_call = 65536;
constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which older headers lack.

std::optional<ErrorClass> class_of_errno(int number) {
  switch (number) {
    case ENOSPC: return ErrorClass::NoSpace;
    case EDQUOT: return ErrorClass::Quota;
    case EROFS: return ErrorClass::ReadOnly;
    case EFBIG:
    case EIO: return ErrorClass::Io;
    case EISDIR: return ErrorClass::BadFile;
    default: return std::nullopt;
  }
}

/// Keeps the program's default error handler for files from typeflat's own opens and deletions, and makes
/// threads take turns at them.
class ErrorsReturn {
 public:
  ErrorsReturn() {
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler_);
    if (handler_ != MPI_ERRORS_RETURN) MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  }
  ErrorsReturn(const ErrorsReturn&) = delete;
  ErrorsReturn& operator=(const ErrorsReturn&) = delete;
  ~ErrorsReturn() {
    if (handler_ != MPI_ERRORS_RETURN) MPI_File_set_errhandler(MPI_FILE_NULL, handler_);
    MPI_Errhandler_free(&handler_);
  }

 private:
  static inline std::mutex mutex;
  std::lock_guard<std::mutex> turn_{mutex};
  MPI_Errhandler handler_ = MPI_ERRHANDLER_NULL;
};

}  // namespace

Storage::Storage(std::string path, int amode, MPI_Info info) : path_(std::move(path)) {
  const ErrorsReturn quiet;
  errno = 0;
  check_call(MPI_File_open(private_self(), path_.c_str(), amode, info, &host_), "open");
  MPI_File_set_errhandler(host_, MPI_ERRORS_RETURN);
  struct statfs system{};
  const std::optional<std::string> name = posix_name(path_);
  if (!name || statfs(name->c_str(), &system) != 0) return;
  const auto type = static_cast<std::uint32_t>(system.f_type);
  const bool maps_safely = type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == TMPFS_MAGIC;
  constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
  is_local_ = maps_safely || type == BTRFS_SUPER_MAGIC || type == F2FS_SUPER_MAGIC ||
              type == OVERLAYFS_SUPER_MAGIC || type == zfs_magic;
  if (maps_safely)
    descriptor_ = open(name->c_str(), ((amode & MPI_MODE_RDONLY) != 0 ? O_RDONLY : O_RDWR) | O_CLOEXEC);
  can_map_ = descriptor_ >= 0 && (amode & MPI_MODE_RDONLY) == 0;
}

Storage::~Storage() {
  if (has_mapped_) fsync(descriptor_);
  if (descriptor_ >= 0) ::close(descriptor_);
  if (host_ != MPI_FILE_NULL && !is_finalized()) MPI_File_close(&host_);
}

void Storage::check_call(int code, const char* action) const {
  if (code == MPI_SUCCESS) return;
  const int number = errno;
  const std::string what = std::string(action) + " of \"" + path_ + '"';
  if (const auto error_class = class_of_errno(number))
    fail(*error_class, what, " failed: ", std::generic_category().message(number));
  fail_as_host(code, what);
}

int64_t Storage::move_once(bool writes, int64_t offset, std::byte* data, int64_t size) {
  const char* const action = writes ? "write" : "read";
  errno = 0;
  if (descriptor_ >= 0 && size <= largest_own_call) {
    const int64_t moved = TEMP_FAILURE_RETRY(writes ? pwrite(descriptor_, data, as_size(size), offset)
                                                    : pread(descriptor_, data, as_size(size), offset));
    if (writes) is_dirty_.store(true, std::memory_order_release);
    if (moved < 0 || (moved == 0 && writes)) check_call(MPI_ERR_IO, action);
    return moved;
  }
  MPI_Status status{};
  const auto count = static_cast<int>(std::min(size, largest_call));
  check_call(writes ? MPI_File_write_at(host_, offset, data, count, MPI_BYTE, &status)
                    : MPI_File_read_at(host_, offset, data, count, MPI_BYTE, &status),
             action);
  // Open MPI reports a failure as a short or a nonsensical count; trying the rest brings out the cause.
  int moved = 0;
  MPI_Get_count(&status, MPI_BYTE, &moved);
  if (moved > count || (moved <= 0 && (writes || class_of_errno(errno)))) check_call(MPI_ERR_IO, action);
  return std::max(moved, 0);
}

int64_t Storage::move(bool writes, int64_t offset, std::byte* data, int64_t size, IoReport& report) {
  const Stopwatch watch(report.io_seconds);
  int64_t done = 0;
  for (int64_t moved = 1; done < size && moved > 0; done += moved, ++report.file_calls)
    moved = move_once(writes, offset + done, data + done, size - done);
  report.file_bytes += done;
  return done;
}

std::string Storage::hint(const char* key) const {
  MPI_Info info = MPI_INFO_NULL;
  check(MPI_File_get_info(host_, &info), "MPI_File_get_info");
  std::string value = hint_in(info, key);
  MPI_Info_free(&info);
  return value;
}

int64_t Storage::stripe() const {
  return std::max<int64_t>(std::strtoll(hint("striping_unit").c_str(), nullptr, 10), 0);
}

int64_t Storage::size() const {
  MPI_Offset size = 0;
  errno = 0;
  check_call(MPI_File_get_size(host_, &size), "size query");
  return size;
}

bool Storage::write_mapped(int64_t offset, int64_t size, const std::function<void(std::byte*)>& store,
                           IoReport& report) {
  const int64_t skip = offset % getpagesize();
  const std::size_t length = as_size(skip + size);
  const auto unmap = [&](void* address) {
    const Stopwatch watch(report.io_seconds);
    munmap(address, length);
  };
  void* address = MAP_FAILED;
  bool is_populated = false;
  {
    const Stopwatch watch(report.io_seconds);
    if (fallocate(descriptor_, 0, offset, size) != 0) return false;
    address = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, offset - skip);
    if (address == MAP_FAILED) return false;
    // Faulting the pages in now makes a full disk an error here, and not a signal later.
    is_populated = madvise(address, length, populate_write) == 0;
  }
  const std::unique_ptr<void, decltype(unmap)> mapping(address, unmap);
  if (!is_populated) return false;
  store(static_cast<std::byte*>(address) + skip);
  has_mapped_ = true;
  ++report.file_calls;
  ++report.mapped_windows;
  report.file_bytes += size;
  return true;
}

void Storage::resize(int64_t size) {
  errno = 0;
  check_call(MPI_File_set_size(host_, size), "resizing");
}

void Storage::preallocate(int64_t size) {
  errno = 0;
  if (size == 0 || (can_map_ && fallocate(descriptor_, 0, 0, size) == 0)) return;
  check_call(class_of_errno(errno) ? MPI_ERR_IO : MPI_File_preallocate(host_, size), "preallocation");
}

void Storage::set_info(MPI_Info info) {
  if (info != MPI_INFO_NULL) check(MPI_File_set_info(host_, info), "MPI_File_set_info");
}

/// The host flushes only what it wrote itself.
void Storage::flush_own() {
  is_dirty_ = has_mapped_ = false;
  if (fsync(descriptor_) != 0) check_call(MPI_ERR_IO, "sync");
}

void Storage::sync() {
  if (is_dirty_ || has_mapped_) flush_own();
  errno = 0;
  check_call(MPI_File_sync(host_), "sync");
}

void Storage::close() {
  if (has_mapped_) flush_own();
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  errno = 0;
  MPI_File host = std::exchange(host_, MPI_FILE_NULL);
  check_call(MPI_File_close(&host), "close");
}

void Storage::remove() const {
  const ErrorsReturn quiet;
  errno = 0;
  check_call(MPI_File_delete(path_.c_str(), MPI_INFO_NULL), "deletion");
}

}  // namespace typeflat::detail
