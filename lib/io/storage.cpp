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

Storage::Storage(std::string path, int amode, MPI_Info info, bool may_bypass_host) : path_(std::move(path)) {
  // Creating a file, reading a driver's prefix and explaining a refusal are left to the host.
  if ((amode & MPI_MODE_EXCL) == 0 && path_.find(':') == std::string::npos)
    probe(path_, amode, may_bypass_host);
  if (is_own()) return;
  const ErrorsReturn quiet;
  errno = 0;
  check_call(MPI_File_open(private_self(), path_.c_str(), amode, info, &host_), "open");
  MPI_File_set_errhandler(host_, MPI_ERRORS_RETURN);
  if (const std::optional<std::string> name = posix_name(path_)) probe(*name, amode, may_bypass_host);
}

void Storage::probe(const std::string& name, int amode, bool may_bypass_host) {
  struct statfs system{};
  if (statfs(name.c_str(), &system) != 0) return;
  const auto type = static_cast<std::uint32_t>(system.f_type);
  const bool maps_safely = type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == TMPFS_MAGIC;
  constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
  is_local_ = maps_safely || type == BTRFS_SUPER_MAGIC || type == F2FS_SUPER_MAGIC ||
              type == OVERLAYFS_SUPER_MAGIC || type == zfs_magic;
  const bool writes = (amode & MPI_MODE_RDONLY) == 0;
  if (maps_safely && may_bypass_host)
    descriptor_ = open(name.c_str(), (writes ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  can_map_ = is_own() && writes;
}

Storage::~Storage() {
  if (has_mapped_) fsync(descriptor_);
  if (is_own()) ::close(descriptor_);
  if (host_ != MPI_FILE_NULL && !is_finalized()) MPI_File_close(&host_);
}

void Storage::check_call(int code, const char* action) const {
  if (code == MPI_SUCCESS) return;
  check_system(!class_of_errno(errno), action);
  fail_as_host(code, std::string(action) + " of \"" + path_ + '"');
}

void Storage::check_system(bool succeeded, const char* action) const {
  if (succeeded) return;
  const int number = errno;
  fail(class_of_errno(number).value_or(ErrorClass::Io), action, " of \"", path_,
       "\" failed: ", std::generic_category().message(number));
}

int64_t Storage::move_once(bool writes, int64_t offset, std::byte* data, int64_t size) {
  const char* const action = writes ? "write" : "read";
  errno = 0;
  if (is_own()) {
    const int64_t moved = TEMP_FAILURE_RETRY(writes ? pwrite(descriptor_, data, as_size(size), offset)
                                                    : pread(descriptor_, data, as_size(size), offset));
    if (writes) is_dirty_.store(true, std::memory_order_release);
    check_system(moved > 0 || (moved == 0 && !writes), action);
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

int64_t Storage::stripe() const {
  MPI_Info info = MPI_INFO_NULL;
  check(MPI_File_get_info(host_, &info), "MPI_File_get_info");
  const std::string value = hint_in(info, "striping_unit");
  MPI_Info_free(&info);
  return std::max<int64_t>(std::strtoll(value.c_str(), nullptr, 10), 0);
}

int64_t Storage::size() const {
  if (is_own()) {
    const int64_t end = lseek(descriptor_, 0, SEEK_END);
    check_system(end >= 0, "size query");
    return end;
  }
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
  if (!is_own()) return check_call(MPI_File_set_size(host_, size), "resizing");
  check_system(TEMP_FAILURE_RETRY(ftruncate(descriptor_, size)) == 0, "resizing");
  is_dirty_ = true;
}

void Storage::preallocate(int64_t size) {
  errno = 0;
  if (size == 0) return;
  if (!is_own()) return check_call(MPI_File_preallocate(host_, size), "preallocation");
  do errno = posix_fallocate(descriptor_, 0, size);
  while (errno == EINTR);
  check_system(errno == 0, "preallocation");
  is_dirty_ = true;
}

void Storage::set_info(MPI_Info info) {
  if (!is_own() && info != MPI_INFO_NULL) check(MPI_File_set_info(host_, info), "MPI_File_set_info");
}

void Storage::flush_own() {
  is_dirty_ = has_mapped_ = false;
  check_system(fsync(descriptor_) == 0, "sync");
}

void Storage::sync() {
  errno = 0;
  if (!is_own()) return check_call(MPI_File_sync(host_), "sync");
  if (is_dirty_ || has_mapped_) flush_own();
}

void Storage::close() {
  if (has_mapped_) flush_own();
  if (is_own()) check_system(::close(std::exchange(descriptor_, -1)) == 0, "close");
  errno = 0;
  MPI_File host = std::exchange(host_, MPI_FILE_NULL);
  if (host != MPI_FILE_NULL) check_call(MPI_File_close(&host), "close");
}

void Storage::remove() const {
  const ErrorsReturn quiet;
  errno = 0;
  check_call(MPI_File_delete(path_.c_str(), MPI_INFO_NULL), "deletion");
}

}  // namespace typeflat::detail
