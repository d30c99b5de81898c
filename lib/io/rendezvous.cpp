#include "rendezvous.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace typeflat::detail {
namespace {

struct Record {
  int64_t epoch = 0;
  int64_t position = 0;
};

void require_success(bool success, const std::string& action) {
  if (!success) {
    fail(ErrorClass::Io, "cannot ", action,
         " the side file of the shared pointer and atomic mode: ", std::generic_category().message(errno));
  }
}

bool set_lock(int descriptor, short type, int64_t start, int64_t length) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length, .l_pid = 0};
  return TEMP_FAILURE_RETRY(fcntl(descriptor, F_OFD_SETLKW, &range)) == 0;
}

}  // namespace

Rendezvous::Lock::Lock(int descriptor, Direction direction, int64_t start, int64_t length)
    : descriptor_(descriptor), start_(start), length_(length) {
  require_success(set_lock(descriptor, direction == Pack ? F_WRLCK : F_RDLCK, start, length), "lock");
}

Rendezvous::Lock::~Lock() { set_lock(descriptor_, F_UNLCK, start_, length_); }

Rendezvous::~Rendezvous() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(path_.c_str());
}

int Rendezvous::descriptor() {
  if (descriptor_ < 0) descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (descriptor_ < 0) require_success(false, "open " + path_ + ",");
  return descriptor_;
}

int64_t Rendezvous::advance(int64_t distance) {
  const std::lock_guard guard(mutex_);
  if (path_.empty()) return std::exchange(seen_, add(seen_, distance));
  const Lock held(descriptor(), Pack, 0, 1);
  Record record;
  require_success(pread(descriptor_, &record, sizeof(record), 0) >= 0, "read");
  const int64_t position = record.epoch >= epoch_ ? record.position : seen_;
  record = {std::max(record.epoch, epoch_), add(position, distance)};
  require_success(pwrite(descriptor_, &record, sizeof(record), 0) == sizeof(record), "write");
  seen_ = record.position;
  return position;
}

int64_t Rendezvous::furthest_seen() {
  const std::lock_guard guard(mutex_);
  return seen_;
}

void Rendezvous::restart(int64_t position) {
  const std::lock_guard guard(mutex_);
  ++epoch_;
  seen_ = position;
}

std::unique_ptr<Rendezvous::Lock> Rendezvous::lock(Direction direction, int64_t lower, int64_t upper) {
  if (path_.empty() || lower >= upper) return nullptr;
  const int side_file = (std::lock_guard(mutex_), descriptor());
  // Byte 0 stands for the pointer.
  return std::make_unique<Lock>(side_file, direction, lower + 1, upper == INT64_MAX ? 0 : upper - lower);
}

}  // namespace typeflat::detail
