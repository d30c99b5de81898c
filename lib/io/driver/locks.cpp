#include "locks.hpp"

#include <thread>

#include "choose/thresholds.hpp"
#include "failure.hpp"
#include "far_bytes.hpp"
#include "token.hpp"
#include "writers.hpp"

namespace typeflat::detail {
namespace {

Range lockable(Range range) {
  return {std::min(range.lower, far_bytes::data.upper - 1), std::min(range.upper, far_bytes::data.upper)};
}

/// Pauses that grow, up to a total.
class Pauses {
 public:
  explicit Pauses(Locks::Patience total) : left_(total) {}

  /// Returns false once the total is spent.
  bool take() {
    if (left_ <= Locks::Patience()) return false;
    std::this_thread::sleep_for(std::min(next_, left_));
    left_ -= std::exchange(next_, 2 * next_);
    return true;
  }

 private:
  Locks::Patience left_;
  Locks::Patience next_ = thresholds::first_pause;
};

}  // namespace

Locks::Hold& Locks::Hold::operator=(Hold&& other) noexcept {
  std::swap(locks_, other.locks_);
  std::swap(range_, other.range_);
  alone_.swap(other.alone_);
  together_.swap(other.together_);
  return *this;
}

Locks::Hold::~Hold() {
  if (locks_ != nullptr) Failure().attempt([&] { release(); });
}

void Locks::Hold::release() {
  const auto alone = std::move(alone_);
  const auto together = std::move(together_);
  if (locks_ == nullptr) return;
  Locks& locks = *std::exchange(locks_, nullptr);
  if (alone.mutex() == &locks.atomic_calls_) locks.is_in_atomic_call_ = false;
  // The next holder must find the data at the server.
  Failure failure;
  failure.attempt([&] { locks.storage_.settle(); });
  failure.attempt_anyway([&] { locks.driver_.lock(Lock::None, range_, Wait::No); });
  failure.rethrow();
}

Locks::Locks(Storage& storage) : storage_(storage), driver_(storage.driver()) { writers::add(*this); }

Locks::~Locks() { leave_to_close(); }

void Locks::leave_to_close() { writers::remove(*this); }

Locking Locks::request(Lock kind, Range range, Wait wait) {
  const Locking locking = has_locks_ ? driver_.lock(kind, range, wait) : Locking::Unsupported;
  // Others may be rewriting by now, so going on without locks is not safe.
  if (locking == Locking::Unsupported && has_locked_)
    fail(ErrorClass::Io, "the file system has stopped granting locks");
  has_locks_ = locking != Locking::Unsupported;
  has_locked_ = has_locked_ || locking == Locking::Done;
  return locking;
}

// The program may keep a lock of its own until this call returns, and the host would not have noticed.
bool Locks::acquire(Lock kind, Range range, bool does_host_lock) {
  const FileSystem& file_system = storage_.file_system();
  Pauses pauses(waits_for_program_ ? thresholds::wait_for_program : Patience());
  Locking locking = request(kind, range, Wait::No);
  while (locking == Locking::Busy) {
    const std::optional<HeldLock> held = driver_.find_lock(kind, range);
    const bool is_own = held && held->is_of_this_process;
    const bool is_on_whole_file = held && held->range.upper > far_bytes::data.upper;
    const bool may_be_programs =
        is_own || (is_on_whole_file && !does_host_lock && !file_system.settles_each_call);
    // Only a local file system tells for certain whose a lock is, and another thread may be in the host.
    const bool is_programs = is_own && file_system.is_local && !has_concurrent_threads();
    if (is_programs || (may_be_programs && !pauses.take())) return waits_for_program_ = false;
    locking = request(kind, range, may_be_programs ? Wait::No : Wait::Yes);
  }
  return locking == Locking::Done;
}

Locks::Hold Locks::hold_range(Lock kind, Range range, std::unique_lock<std::shared_mutex> turn) {
  Hold hold;
  hold.alone_ = std::move(turn);
  hold.range_ = lockable(range);
  if (!is_in_atomic_call_ && acquire(kind, hold.range_, false)) hold.locks_ = this;
  return hold;
}

bool Locks::try_to_announce(Announce announce) {
  const int needed = announce == Announce::AtOnce ? 0 : thresholds::streak_to_announce;
  if (announce == Announce::Never || !has_locks_ || is_in_atomic_call_ || streak_++ < needed) return false;
  if (announcement_.size() == 0) {
    const int64_t byte = far_bytes::announcements.lower + (random_token() % far_bytes::announcements.size());
    announcement_ = {byte, byte + 1};
  }
  streak_ = -thresholds::writes_after_giving_way;
  if (request(Lock::Shared, announcement_, Wait::No) != Locking::Done) return false;
  Failure failure;
  failure.attempt([&] { is_announced_ = !driver_.find_lock(Lock::Shared, far_bytes::data); });
  if (!is_announced_) driver_.lock(Lock::None, announcement_, Wait::No);
  failure.rethrow();
  if (is_announced_) writers::watch();
  return is_announced_;
}

Locks::Hold Locks::for_whole(Range range, Announce announce) {
  has_written_.store(true, std::memory_order_relaxed);
  Hold hold;
  hold.together_ = std::shared_lock(threads_);
  if (is_announced_ || !has_locks_) return hold;
  hold.together_.unlock();
  std::unique_lock turn(threads_);
  if (!is_announced_ && !try_to_announce(announce)) return hold_range(Lock::Shared, range, std::move(turn));
  hold.alone_ = std::move(turn);
  return hold;
}

Locks::Hold Locks::for_exact(Range range) {
  std::unique_lock turn(threads_);
  withdraw_in_turn();
  return hold_range(Lock::Shared, range, std::move(turn));
}

Locks::Hold Locks::for_rewrite(Range range, Patience patience) {
  std::optional<Pauses> pauses;
  for (;;) {
    std::unique_lock turn(threads_);
    withdraw_in_turn();
    Hold hold = hold_range(Lock::Exclusive, range, std::move(turn));
    if (hold.locks_ == nullptr && !is_in_atomic_call_) return {};
    if (!driver_.find_lock(Lock::Exclusive, far_bytes::announcements)) {
      waits_for_writers_ = true;
      return hold;
    }
    // One that has outlasted a wait is not waited for again.
    const bool waits = std::exchange(waits_for_writers_, false);
    hold.release();
    if (!pauses) {
      pauses.emplace(waits ? patience : Patience());
      writers::withdraw_all_on(file());
      if (waits) continue;
    }
    if (!pauses->take()) return {};
  }
}

Locks::Hold Locks::for_atomic(Range range) {
  std::unique_lock turn(atomic_calls_);
  const std::lock_guard guard(threads_);
  Hold hold;
  hold.range_ = lockable(range);
  if (acquire(Lock::Exclusive, hold.range_, true)) hold.locks_ = this;
  if (!has_locks_)
    fail(ErrorClass::UnsupportedOperation, "atomic mode needs fcntl locks, which this file lacks");
  is_in_atomic_call_ = hold.locks_ != nullptr;
  hold.alone_ = std::move(turn);
  return hold;
}

void Locks::withdraw_in_turn() {
  streak_ = 0;
  if (!is_announced_) return;
  storage_.settle();
  is_announced_ = false;
  driver_.lock(Lock::None, announcement_, Wait::No);
}

void Locks::withdraw() {
  if (!is_announced_) return;
  const std::lock_guard turn(threads_);
  withdraw_in_turn();
}

void Locks::withdraw_unless_writing() {
  if (!is_announced_) return;
  const std::unique_lock turn(threads_, std::try_to_lock);
  if (turn) Failure().attempt([&] { withdraw_in_turn(); });
}

}  // namespace typeflat::detail
