#include "locks.hpp"

#include <thread>

#include "choose/thresholds.hpp"
#include "failure.hpp"
#include "far_bytes.hpp"
#include "token.hpp"

namespace typeflat::detail {
namespace {

/// The handles of this process. Libraries keep one idle while they write through another.
struct Handles {
  std::mutex mutex;
  std::vector<Locks*> all;
};

/// Never destroyed: files may be closed from handlers that run at exit.
Handles& handles() {
  static Handles& known = *new Handles();
  return known;
}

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

Locks::Locks(Storage& storage) : storage_(storage), driver_(storage.driver()) {
  const std::lock_guard guard(handles().mutex);
  handles().all.push_back(this);
}

Locks::~Locks() { leave_to_close(); }

void Locks::leave_to_close() {
  const std::lock_guard guard(handles().mutex);
  std::erase(handles().all, this);
}

bool Locks::acquire(Lock kind, Range range, bool waits_for_program) {
  // A lock on the whole file, or of this process, may be one that the program keeps until this call returns.
  const auto may_be_programs = [&] {
    const std::optional<Range> found = driver_.find_lock(kind, range);
    return found && (found->upper > far_bytes::data.upper || driver_.is_locked_by_own_process(kind, range));
  };
  Pauses pauses(waits_for_program && waits_for_program_ ? thresholds::wait_for_program
                                                        : thresholds::first_pause);
  Locking locking = has_locks_ ? driver_.lock(kind, range, Wait::No) : Locking::Unsupported;
  while (locking == Locking::Busy) {
    const bool is_suspect = may_be_programs();
    if (is_suspect && !pauses.take()) {
      waits_for_program_ = waits_for_program_ && !waits_for_program;
      return false;
    }
    locking = driver_.lock(kind, range, is_suspect ? Wait::No : Wait::Yes);
  }
  return has_locks_ = locking == Locking::Done;
}

Locks::Hold Locks::hold_range(Lock kind, Range range, std::unique_lock<std::shared_mutex> turn,
                              bool waits_for_program) {
  Hold hold;
  hold.alone_ = std::move(turn);
  hold.range_ = lockable(range);
  if (!is_in_atomic_call_ && acquire(kind, hold.range_, waits_for_program)) hold.locks_ = this;
  return hold;
}

bool Locks::try_to_announce(Announce announce) {
  const int needed = announce == Announce::AtOnce ? 0 : thresholds::streak_to_announce;
  if (announce == Announce::Never || !has_locks_ || is_in_atomic_call_ || streak_++ < needed) return false;
  if (announcement_.size() == 0) {
    const int64_t byte = far_bytes::announcements.lower + (random_token() % far_bytes::zone_size);
    announcement_ = {byte, byte + 1};
  }
  streak_ = -thresholds::writes_after_giving_way;
  const Locking locking = driver_.lock(Lock::Shared, announcement_, Wait::No);
  has_locks_ = locking != Locking::Unsupported;
  if (locking != Locking::Done) return false;
  Failure failure;
  failure.attempt([&] { is_announced_ = !driver_.find_lock(Lock::Shared, far_bytes::data); });
  if (!is_announced_) driver_.lock(Lock::None, announcement_, Wait::No);
  failure.rethrow();
  return is_announced_;
}

Locks::Hold Locks::for_whole(Range range, Announce announce) {
  Hold hold;
  hold.together_ = std::shared_lock(threads_);
  if (is_announced_ || !has_locks_) return hold;
  hold.together_.unlock();
  std::unique_lock turn(threads_);
  if (!is_announced_ && !try_to_announce(announce))
    return hold_range(Lock::Shared, range, std::move(turn), false);
  hold.alone_ = std::move(turn);
  return hold;
}

Locks::Hold Locks::for_exact(Range range) {
  std::unique_lock turn(threads_);
  withdraw_in_turn();
  return hold_range(Lock::Shared, range, std::move(turn), true);
}

Locks::Hold Locks::for_rewrite(Range range, Patience patience) {
  std::optional<Pauses> pauses;
  for (;;) {
    std::unique_lock turn(threads_);
    withdraw_in_turn();
    Hold hold = hold_range(Lock::Exclusive, range, std::move(turn), true);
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
      withdraw_other_handles();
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

void Locks::withdraw_other_handles() {
  const std::lock_guard guard(handles().mutex);
  for (Locks* const other : handles().all) {
    if (!other->is_announced_ || other->driver_.identity() != driver_.identity()) continue;
    // One that is writing now has a say of its own.
    const std::unique_lock turn(other->threads_, std::try_to_lock);
    if (turn) Failure().attempt([&] { other->withdraw_in_turn(); });
  }
}

}  // namespace typeflat::detail
