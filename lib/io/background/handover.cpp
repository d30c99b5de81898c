#include "handover.hpp"

#include "driver/far_bytes.hpp"

namespace typeflat::detail {
namespace {

/// The mark itself, a byte for each ErrorClass, and room between them and the next mark.
constexpr int64_t bytes_of_mark = 512;

}  // namespace

Handover::Handover(Storage& storage, Worker& queue, int64_t token, int64_t bytes)
    : worker(queue),
      budget(bytes),
      storage_(storage),
      mark_(far_bytes::marks.lower + (bytes_of_mark * (token % (far_bytes::marks.size() / bytes_of_mark)))) {}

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
        if (const auto& error = own->failure.error()) {
          const int64_t byte = mark + 1 + static_cast<int64_t>(error->error_class());
          Failure().attempt([&] { driver.lock(Lock::Shared, {byte, byte + 1}, Wait::No); });
        }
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
  const std::optional<HeldLock> held = driver.find_lock(Lock::Exclusive, {mark_, mark_ + bytes_of_mark});
  if (!held) return {};
  const bool is_writing = held->range.lower <= mark_ || driver.find_lock(Lock::Exclusive, {mark_, mark_ + 1});
  if (is_writing) return {true};
  return {false, static_cast<ErrorClass>(held->range.lower - mark_ - 1)};
}

}  // namespace typeflat::detail
