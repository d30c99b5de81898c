#include "handover.hpp"

#include "driver/far_bytes.hpp"

namespace typeflat::detail {

Handover::Handover(Storage& storage, Worker& queue, int64_t token, int64_t bytes)
    : worker(queue),
      budget(bytes),
      storage_(storage),
      mark_(far_bytes::marks.lower + (2 * (token % ((far_bytes::marks.size() / 2) - 1)))) {}

void Handover::raise_mark() {
  Failure().attempt([&] {
    is_marked_ = storage_.driver().lock(Lock::Shared, {mark_, mark_ + 1}, Wait::No) == Locking::Done;
  });
}

void Handover::seal() {
  const Worker::Ticket last =
      worker.add([&storage = storage_, own = outcome, mark = mark_, is_marked = is_marked_] {
        own->failure.attempt([&] { storage.settle(); });
        if (!is_marked) return;
        Driver& driver = storage.driver();
        if (own->failure.error())
          Failure().attempt([&] { driver.lock(Lock::Shared, {mark + 1, mark + 2}, Wait::No); });
        // The others would wait for ever on a mark that stays.
        constexpr int tries = 3;
        Failure unlocking;
        for (int i = 0; i < tries && (i == 0 || unlocking.error()); ++i) {
          unlocking = {};
          unlocking.attempt([&] { driver.lock(Lock::None, {mark, mark + 1}, Wait::No); });
        }
      });
  if (is_marked_) return;
  worker.await(last);
  std::exchange(outcome->failure, {}).rethrow();
}

Handover::Sign Handover::look() const {
  Driver& driver = storage_.driver();
  const std::optional<HeldLock> held = driver.find_lock(Lock::Exclusive, {mark_, mark_ + 2});
  if (!held) return Sign::Written;
  const bool is_writing = held->range.lower <= mark_ || driver.find_lock(Lock::Exclusive, {mark_, mark_ + 1});
  return is_writing ? Sign::Writing : Sign::Failed;
}

}  // namespace typeflat::detail
