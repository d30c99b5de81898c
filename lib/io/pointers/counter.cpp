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

/// A zone starts with this many bytes, of which the ranks of one open hold the same one.
constexpr int64_t tokens = int64_t{1} << 30;

Range zone_of(int64_t token) { return far_bytes::pointer_zone(token / tokens % far_bytes::pointer_zones); }
Range own_byte_of(int64_t token) { return byte_at(zone_of(token).lower + (token % tokens)); }

/// The count is the furthest byte of a zone that any rank has locked. Before those bytes come the tokens, and
/// then one for each rank, for taking turns. Nothing is locked until a rank counts.
class LockCounter final : public Counter {
 public:
  LockCounter(Driver& driver, int64_t token, const Group& group, bool is_writable, bool do_locks_reach)
      : driver_(driver),
        rank_(group.rank()),
        is_writable_(is_writable),
        do_locks_reach_(do_locks_reach),
        zone_(zone_of(token)),
        token_(own_byte_of(token)),
        turns_{zone_.lower + tokens, zone_.lower + tokens + group.size()} {}
  ~LockCounter() override { drop_locks(); }

  [[nodiscard]] bool lives_in_file() const override { return holds_locks_; }

  void learn(int64_t count) override {
    drop_locks();
    known_ = count;
  }

  int64_t advance(int64_t by) override {
    const std::lock_guard guard(threads_);
    if (!do_locks_reach_) {
      fail(ErrorClass::UnsupportedOperation,
           "the shared file pointer needs ranks that share memory, or fcntl locks that reach them all");
    }
    if (!holds_locks_) enter_zone();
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
  void drop_locks() {
    if (std::exchange(holds_locks_, false))
      Failure().attempt([&] { driver_.lock(Lock::None, zone_, Wait::No); });
  }

  void enter_zone() {
    require(driver_.lock(Lock::Shared, token_, Wait::Yes));
    holds_locks_ = true;
    const auto is_held = [&](Range range) {
      return range.size() > 0 && driver_.find_lock(Lock::Exclusive, range);
    };
    if (!is_held({zone_.lower, token_.lower}) && !is_held({token_.upper, turns_.lower})) return;
    drop_locks();
    fail(ErrorClass::Io, "another lock on the file is in the way of the shared file pointer");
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

  /// A query finds any one mark, so a long search takes growing steps for as long as they find one.
  int64_t find_count() {
    int64_t count = known_;
    for (int64_t step = 1, queries = 1;; ++queries) {
      const int64_t from = mark_of(count) + step;
      const auto mark =
          from < zone_.upper ? driver_.find_lock(Lock::Exclusive, {from, zone_.upper}) : std::nullopt;
      if (!mark && step == 1) return count;
      if (mark && mark->range.upper > zone_.upper) require(Locking::Busy);
      const int64_t gained = mark ? mark->range.upper - 1 - mark_of(count) : 0;
      step = mark && queries > thresholds::marks_passed_singly ? gained + step : 1;
      count += gained;
    }
  }

  Driver& driver_;
  int rank_;
  bool is_writable_;
  bool do_locks_reach_;
  bool holds_locks_ = false;
  Range zone_;
  Range token_;
  Range turns_;
  int64_t known_ = 0;
  std::mutex threads_;
};

/// Collective: whether every node sees a lock of the root's.
bool do_locks_reach(const Group& group, Driver& driver, Range byte) {
  Failure failure;
  bool is_locked = false;
  failure.attempt(
      [&] { is_locked = group.is_root() && driver.lock(Lock::Shared, byte, Wait::No) == Locking::Done; });
  if (!group.agree({}, Any{is_locked}).value) return false;
  bool is_seen = false;
  failure.attempt(
      [&] { is_seen = group.is_root() || !driver.is_open() || driver.find_lock(Lock::Exclusive, byte); });
  is_seen = group.agree({}, All{is_seen}).value;
  if (is_locked) failure.attempt([&] { driver.lock(Lock::None, byte, Wait::No); });
  return is_seen;
}

}  // namespace

CounterPlace CounterPlace::choose(const Group& group, SharedCounters* counters) {
  CounterPlace place;
  if (group.size() == 1) return place;
  if (counters != nullptr) place.slot.value = counters->take(group.size()).value_or(-1);
  if (place.slot.value < 0) place.token.value = random_token();
  return place;
}

std::unique_ptr<Counter> make_counter(const CounterPlace& place, const Group& group,
                                      std::shared_ptr<SharedCounters> counters, Driver& driver,
                                      const FileSystem& file_system, bool is_writable) {
  if (group.size() == 1) return std::make_unique<OwnCounter>();
  if (place.slot.value >= 0) return std::make_unique<MemoryCounter>(std::move(counters), place.slot.value);
  // An NFS client may keep its locks on a read-only file to itself.
  const bool may_reach = !file_system.settles_each_call || is_writable;
  const bool reach =
      may_reach && (file_system.is_coherent || do_locks_reach(group, driver, own_byte_of(place.token.value)));
  return std::make_unique<LockCounter>(driver, place.token.value, group, is_writable, reach);
}

}  // namespace typeflat::detail
