#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <filesystem>

#include "choose/thresholds.hpp"
#include "driver.hpp"
#include "mapped_write.hpp"

namespace typeflat::detail {
namespace {

namespace fs = std::filesystem;

FileIdentity identity_of(const struct statx& status) {
  return {makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino};
}

/// A caching client remembers that a name did not exist. Making a link of that name has it ask again, and
/// always fails, since folders cannot be linked.
bool exists_after_all(const std::string& path) { return link("/", path.c_str()) != 0 && errno == EEXIST; }

class Descriptor final : public Driver {
 public:
  explicit Descriptor(std::string path) : path_(std::move(path)) {}
  ~Descriptor() override {
    if (number_ >= 0) ::close(number_);
  }

  void open(const Referral& referral, int amode) {
    const std::string link =
        "/proc/" + std::to_string(referral.process) + "/fd/" + std::to_string(referral.descriptor);
    identity_ = referral.identity;
    open(leads_here(link, AT_STATX_DONT_SYNC) ? link : path_, amode, false);
    if (identity_ != referral.identity) fail_as_system(ESTALE, "open", path_);
  }

  void open(const std::string& name, int amode, bool will_remove) {
    int error = try_to_open(name, amode);
    if (error == ENOENT && exists_after_all(name)) error = try_to_open(name, amode);
    if (error != 0) fail_as_system(error, "open", path_);
    const struct statx status = inquire(AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO | STATX_SIZE, "open");
    if (S_ISDIR(status.stx_mode)) fail_as_system(EISDIR, "open", path_);
    identity_ = identity_of(status);
    first_size_ = static_cast<int64_t>(status.stx_size);
    is_regular_ = S_ISREG(status.stx_mode);
    file_system_ = is_regular_ ? file_system_of(number_, identity_.device, status.stx_blksize)
                               : FileSystem{.writes_behind = false, .caches_reads = false};
    std::error_code ignored;
    if (will_remove) names_ = {fs::absolute(path_, ignored)};
  }

  /// While the descriptor that created a GlusterFS file is open, all later ones on its node use the page
  /// cache.
  [[nodiscard]] bool spoils_later_opens(int amode) const {
    return file_system_.is_gluster && (amode & MPI_MODE_CREATE) != 0 && first_size_ == 0;
  }

  [[nodiscard]] FileSystem file_system() const override { return file_system_; }
  [[nodiscard]] FileIdentity identity() const override { return identity_; }
  [[nodiscard]] Referral referral() const override {
    return {is_regular_ ? getpid() : 0, number_, identity_, file_system_, is_readable()};
  }
  [[nodiscard]] bool is_readable() const override { return access_ != O_WRONLY; }

  [[nodiscard]] std::string current_path() const override {
    std::string link = "/proc/self/fd/" + std::to_string(number_);
    std::error_code ignored;
    for (const fs::path& name : {fs::read_symlink(link, ignored), fs::absolute(path_, ignored)}) {
      if (leads_here(name)) return name;
    }
    return link;
  }

  int64_t move(Flow flow, int64_t offset, std::byte* data, int64_t size) override {
    const int64_t moved = TEMP_FAILURE_RETRY(flow == Write ? pwrite(number_, data, as_size(size), offset)
                                                           : pread(number_, data, as_size(size), offset));
    if (moved == 0 && flow == Write) fail_as_system(EIO, "write", path_);
    require(moved >= 0, flow == Write ? "write" : "read");
    return moved;
  }

  bool write_mapped(std::span<const Share> shares, Range hull) override {
    return file_system_.is_local && store_through_mapping(number_, shares, hull);
  }
  void reserve(Range range) override {
    if (!file_system_.is_local ||
        range.upper - std::max(range.lower, first_size_) < thresholds::least_reserved)
      return;
    // Only ext4 has this flag, also under an overlay. The write reports any failure.
    int flags = 0;
    if (ioctl(number_, FS_IOC_GETFLAGS, &flags) == 0 && (flags & FS_EXTENT_FL) != 0)
      fallocate(number_, FALLOC_FL_KEEP_SIZE, range.lower, range.size());
  }
  bool is_hole(Range range) override {
    if (!file_system_.tells_holes || range.lower < first_size_) return false;
    const int64_t data = lseek(number_, range.lower, SEEK_DATA);
    return data >= range.upper || (data < 0 && errno == ENXIO);
  }
  void read_ahead(Range range) override {
    posix_fadvise(number_, range.lower, range.size(), POSIX_FADV_WILLNEED);
  }

  Locking lock(Lock kind, Range range, Wait wait) override {
    if (!is_regular_) return Locking::Unsupported;
    // Each kind of lock needs its kind of access.
    if (kind == Lock::Shared && access_ == O_WRONLY) kind = Lock::Exclusive;
    flock request = request_for(kind, range);
    if (TEMP_FAILURE_RETRY(fcntl(number_, wait == Wait::Yes ? F_OFD_SETLKW : F_OFD_SETLK, &request)) == 0)
      return Locking::Done;
    if (errno == EAGAIN || errno == EACCES) return Locking::Busy;
    require(means_no_locks(errno), "locking");
    return Locking::Unsupported;
  }
  std::optional<HeldLock> find_lock(Lock kind, Range range) override {
    const flock found = query(F_OFD_GETLK, kind, range);
    if (found.l_type == F_UNLCK) return std::nullopt;
    const bool is_endless = found.l_len == 0 || found.l_len > INT64_MAX - found.l_start;
    // A server may give the number of a process on another node. The older query overlooks only this one's.
    const bool is_own = found.l_pid == getpid() && query(F_GETLK, kind, range).l_type == F_UNLCK;
    return HeldLock{{found.l_start, is_endless ? INT64_MAX : found.l_start + found.l_len}, is_own};
  }

  int64_t size() override {
    if (!file_system_.is_local && is_regular_)
      return static_cast<int64_t>(inquire(AT_STATX_FORCE_SYNC, STATX_SIZE, "size query").stx_size);
    const int64_t end = lseek(number_, 0, SEEK_END);
    require(end >= 0, "size query");
    return end;
  }
  void resize(int64_t size) override {
    require(TEMP_FAILURE_RETRY(ftruncate(number_, size)) == 0, "resizing");
  }
  void preallocate(int64_t size) override {
    int error = EINTR;
    while (error == EINTR) error = posix_fallocate(number_, 0, size);
    if (error != 0) fail_as_system(error, "preallocation", path_);
  }

  // No client can tell the size and time of a file before its own writes are there.
  void settle() override { inquire(AT_STATX_FORCE_SYNC, STATX_SIZE | STATX_MTIME | STATX_CTIME, "write"); }
  void sync() override {
    const bool has_nothing_to_flush = !is_regular_ || access_ == O_RDONLY;
    require(fsync(number_) == 0 || (has_nothing_to_flush && (errno == EINVAL || errno == EROFS)), "sync");
  }
  void forget_cached_data() override { posix_fadvise(number_, 0, 0, POSIX_FADV_DONTNEED); }

  void remove() override {
    note_moved_folder();
    const auto name = std::ranges::find_if(names_, [&](const fs::path& path) { return leads_here(path); });
    if (name != names_.end()) require(unlink(name->c_str()) == 0, "deletion");
  }

  void close() override {
    note_moved_folder();
    require(::close(std::exchange(number_, -1)) == 0 || errno == EINTR, "close");
  }

 private:
  void require(bool succeeded, const char* action) const {
    if (!succeeded) fail_as_system(errno, action, path_);
  }

  /// Returns 0 or an `errno` value. Rewriting and mapping need to read, also in a write-only file.
  int try_to_open(const std::string& name, int amode) {
    const auto has = [amode](int mode) { return (amode & mode) != 0; };
    const int creation = has(MPI_MODE_CREATE) ? O_CREAT | (has(MPI_MODE_EXCL) ? O_EXCL : 0) : 0;
    const auto open_for = [&](int access) {
      access_ = access;
      number_ =
          static_cast<int>(TEMP_FAILURE_RETRY(::open(name.c_str(), access | creation | O_CLOEXEC, 0666)));
      return number_ >= 0 ? 0 : errno;
    };
    const int error = open_for(has(MPI_MODE_RDONLY) ? O_RDONLY : O_RDWR);
    return error == EACCES && has(MPI_MODE_WRONLY) ? open_for(O_WRONLY) : error;
  }

  struct statx inquire(int freshness, unsigned fields, const char* action) const {
    struct statx status{};
    require(statx(number_, "", AT_EMPTY_PATH | freshness, fields, &status) == 0, action);
    return status;
  }

  [[nodiscard]] bool leads_here(const fs::path& name, int freshness = 0) const {
    struct statx status{};
    return statx(AT_FDCWD, name.c_str(), freshness, STATX_INO, &status) == 0 &&
           identity_of(status) == identity_;
  }

  /// A file whose folder has moved is still to be deleted. One that was given another name is to be kept.
  void note_moved_folder() {
    if (names_.empty() || number_ < 0) return;
    if (fs::path now = current_path(); now.filename() == names_[0].filename())
      names_.push_back(std::move(now));
  }

  static bool means_no_locks(int error) {
    return error == ENOLCK || error == ENOSYS || error == EOPNOTSUPP || error == EINVAL;
  }
  static flock request_for(Lock kind, Range range) {
    constexpr std::array<short, 3> types{F_UNLCK, F_RDLCK, F_WRLCK};
    flock request{};
    request.l_type = types[static_cast<std::size_t>(kind)];
    request.l_whence = SEEK_SET;
    request.l_start = range.lower;
    request.l_len = range.upper == INT64_MAX ? 0 : range.size();
    return request;
  }
  [[nodiscard]] flock query(int command, Lock kind, Range range) const {
    flock found = request_for(kind, range);
    require(TEMP_FAILURE_RETRY(fcntl(number_, command, &found)) == 0, "a lock query");
    return found;
  }

  std::string path_;
  std::vector<fs::path> names_;  ///< Under which it may be deleted.
  int number_ = -1;
  int64_t first_size_ = 0;
  int access_ = O_RDONLY;
  bool is_regular_ = false;
  FileIdentity identity_;
  FileSystem file_system_;
};

}  // namespace

std::unique_ptr<Driver> open_descriptor(const std::string& path, int amode, bool will_remove) {
  auto descriptor = std::make_unique<Descriptor>(path);
  descriptor->open(path, amode, will_remove);
  if (!descriptor->spoils_later_opens(amode)) return descriptor;
  descriptor.reset();
  descriptor = std::make_unique<Descriptor>(path);
  descriptor->open(path, amode & ~(MPI_MODE_CREATE | MPI_MODE_EXCL), will_remove);
  return descriptor;
}

std::unique_ptr<Driver> open_referred(const Referral& referral, const std::string& path, int amode) {
  auto descriptor = std::make_unique<Descriptor>(path);
  descriptor->open(referral, amode);
  return descriptor;
}

}  // namespace typeflat::detail
