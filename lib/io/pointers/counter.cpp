#include "counter.hpp"

#include <mutex>
#include <thread>

#include "choose/thresholds.hpp"
#include "driver/far_bytes.hpp"
#include "token.hpp"

namespace typeflat::detail {
namespace {

class OwnCounter final : public Counter {
 public:
  int64_t advance(int64_t by) override { return count_.fetch_add(by); }

 private:
  std::atomic<int64_t> count_ = 0;
};

class MemoryCounter final : public Counter {
 public:
  MemoryCounter(std::shared_ptr<SharedCounters> counters, int64_t slot)
      : counters_(std::move(counters)), slot_(slot) {}
  ~MemoryCounter() override { counters_->leave(slot_); }
  int64_t advance(int64_t by) override { return (*counters_)[slot_].fetch_add(by); }

 private:
  std::shared_ptr<SharedCounters> counters_;
  int64_t slot_;
};

Range byte_at(int64_t offset) { return {offset, offset + 1}; }

/// The count is the furthest byte of a zone that any rank has locked. The zone starts with a byte that the
/// root holds, by which the others see that locks reach them, and then one for each rank, for taking turns.
class LockCounter final : public Counter {
 public:
  LockCounter(Driver& driver, int64_t zone, const Group& group, bool is_writable)
      : driver_(driver), rank_(group.rank()), is_writable_(is_writable), has_zone_(zone >= 0) {
    if (!has_zone_) return;
    zone_ = far_bytes::pointer_zone(zone);
    turns_ = {zone_.lower + 1, zone_.lower + 1 + group.size()};
    is_checked_ = holds_locks_ = group.is_root();
  }
  ~LockCounter() override {
    if (holds_locks_) Failure().attempt([&] { driver_.lock(Lock::None, zone_, Wait::No); });
  }

  [[nodiscard]] bool lives_in_file() const override { return holds_locks_; }

  int64_t advance(int64_t by) override {
    const std::lock_guard guard(threads_);
    is_checked_ = is_checked_ || (has_zone_ && driver_.find_lock(Lock::Exclusive, byte_at(zone_.lower)));
    if (!is_checked_) {
      fail(ErrorClass::UnsupportedOperation,
           "the shared file pointer needs ranks that share memory, or fcntl locks that reach them all");
    }
    holds_locks_ = true;
    take_turn();
    int64_t before = 0;
    Failure failure;
    failure.attempt([&] {
      before = known_ = find_count();
      if (by == 0) return;
      if (by >= zone_.upper - mark_of(before))
        fail(ErrorClass::ValueTooLarge, "the shared file pointer cannot advance by ", by, " from ", before);
      require(driver_.lock(Lock::Shared, byte_at(mark_of(before + by)), Wait::Yes));
      known_ = before + by;
    });
    // This ends the turn, and drops the rank's earlier mark if that is not the furthest.
    failure.attempt_anyway([&] { driver_.lock(Lock::None, {turns_.lower, mark_of(known_)}, Wait::No); });
    failure.rethrow();
    return before;
  }

 private:
  static void require(Locking locking) {
    if (locking != Locking::Done) fail(ErrorClass::Io, "the shared file pointer could not be locked");
  }
  [[nodiscard]] int64_t mark_of(int64_t count) const { return turns_.upper + count; }

  /// Without write access there are only shared locks: a rank raises its own, and yields if it sees another.
  void take_turn() {
    if (is_writable_) return require(driver_.lock(Lock::Exclusive, turns_, Wait::Yes));
    const Range own = byte_at(turns_.lower + rank_);
    for (int64_t spread = 2;; spread = std::min(2 * spread, 2 * turns_.size())) {
      require(driver_.lock(Lock::Shared, own, Wait::Yes));
      if (!driver_.find_lock(Lock::Exclusive, turns_)) return;
      driver_.lock(Lock::None, own, Wait::No);
      std::this_thread::sleep_for(thresholds::first_pause * (random_token() % spread));
    }
  }

  /// A query finds any one mark, so the search takes growing steps for as long as they find one.
  int64_t find_count() {
    int64_t count = known_;
    for (int64_t step = 1;;) {
      const int64_t from = mark_of(count) + step;
      const auto mark =
          from < zone_.upper ? driver_.find_lock(Lock::Exclusive, {from, zone_.upper}) : std::nullopt;
      if (!mark && step == 1) return count;
      if (mark && mark->upper > zone_.upper) require(Locking::Busy);
      const int64_t gained = mark ? mark->upper - 1 - mark_of(count) : 0;
      step = mark && count != known_ ? gained + step : 1;
      count += gained;
    }
  }

  Driver& driver_;
  int rank_;
  bool is_writable_;
  bool has_zone_;
  bool is_checked_ = false;
  bool holds_locks_ = false;
  Range zone_;
  Range turns_;
  int64_t known_ = 0;
  std::mutex threads_;
};

std::optional<int64_t> take_zone(Driver& driver) {
  constexpr int tries = 8;
  for (int i = 0; i < tries; ++i) {
    const int64_t zone = random_token() % far_bytes::pointer_zones;
    const Range range = far_bytes::pointer_zone(zone);
    if (driver.lock(Lock::Shared, byte_at(range.lower), Wait::No) != Locking::Done) break;
    if (!driver.find_lock(Lock::Exclusive, range)) return zone;
    driver.lock(Lock::None, range, Wait::No);
  }
  return std::nullopt;
}

}  // namespace

CounterPlace CounterPlace::choose(const Group& group, SharedCounters* counters, Driver& driver) {
  CounterPlace place;
  if (group.size() == 1) return place;
  if (counters != nullptr) place.slot.value = counters->take(group.size()).value_or(-1);
  if (place.slot.value < 0) place.zone.value = take_zone(driver).value_or(-1);
  return place;
}

std::unique_ptr<Counter> make_counter(const CounterPlace& place, const Group& group,
                                      std::shared_ptr<SharedCounters> counters, Driver& driver,
                                      bool is_writable) {
  if (group.size() == 1) return std::make_unique<OwnCounter>();
  if (place.slot.value >= 0) return std::make_unique<MemoryCounter>(std::move(counters), place.slot.value);
  return std::make_unique<LockCounter>(driver, place.zone.value, group, is_writable);
}

}  // namespace typeflat::detail
