#include "rendezvous.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

namespace typeflat::detail {
namespace {

void require_success(bool success, const std::string& action) {
  if (!success) {
    fail(ErrorClass::Io, "cannot ", action,
         " the side file of the shared pointer and atomic mode: ", std::generic_category().message(errno));
  }
}

bool set_lock(int descriptor, short type, int64_t start, int64_t length) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length, .l_pid = 0};
  // Going to sleep and waking up takes longer than most holders do.
  for (int tries = 0; tries < 32; ++tries) {
    if (fcntl(descriptor, F_OFD_SETLK, &range) == 0) return true;
  }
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
  if (mapped_ != nullptr) munmap(mapped_, sizeof(Record));
  close(descriptor_);
  unlink(path_.c_str());
}

int Rendezvous::descriptor() {
  if (descriptor_ < 0) descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (descriptor_ < 0) require_success(false, "open " + path_ + ",");
  return descriptor_;
}

int64_t Rendezvous::advance(Record& record, int64_t distance) {
  const int64_t position = record.epoch >= epoch_ ? record.position : seen_;
  record.position = seen_ = add(position, distance);
  record.epoch = std::max(record.epoch, epoch_);
  return position;
}

int64_t Rendezvous::advance_mapped(int64_t distance) {
  if (mapped_ == nullptr) {
    require_success(fallocate(descriptor(), 0, 0, sizeof(Record)) == 0, "allocate");
    void* const address = mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
    require_success(address != MAP_FAILED, "map");
    mapped_ = static_cast<Record*>(address);
  }
  const std::atomic_ref is_held(mapped_->is_held);
  while (is_held.exchange(1) != 0) sched_yield();
  const auto release = [&](Record*) { is_held = 0; };
  return advance(*std::unique_ptr<Record, decltype(release)>(mapped_, release), distance);
}

int64_t Rendezvous::advance(int64_t distance) {
  const std::lock_guard guard(mutex_);
  if (path_.empty()) return std::exchange(seen_, add(seen_, distance));
  if (maps_) return advance_mapped(distance);
  const Lock held(descriptor(), Pack, 0, 1);
  Record record;
  require_success(pread(descriptor_, &record, sizeof(record), 0) >= 0, "read");
  const int64_t position = advance(record, distance);
  require_success(pwrite(descriptor_, &record, sizeof(record), 0) == sizeof(record), "write");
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
