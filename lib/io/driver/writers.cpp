#include "writers.hpp"

#include "choose/thresholds.hpp"
#include "locks.hpp"
#include "quiet_thread.hpp"

namespace typeflat::detail::writers {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<Locks*> all;
  bool is_watched = false;
};

/// Never destroyed: files may be closed from handlers that run at exit.
Registry& registry() {
  static Registry& known = *new Registry();
  return known;
}

void withdraw_idle_ones() {
  for (bool goes_on = true; goes_on;) {
    std::this_thread::sleep_for(thresholds::idle_before_withdrawal);
    const std::lock_guard guard(registry().mutex);
    for (Locks* const locks : registry().all) {
      if (!locks->has_written_since_asked()) locks->withdraw_unless_writing();
    }
    goes_on = registry().is_watched = std::ranges::any_of(registry().all, &Locks::is_announced);
  }
}

}  // namespace

void add(Locks& locks) {
  const std::lock_guard guard(registry().mutex);
  registry().all.push_back(&locks);
}

void remove(Locks& locks) {
  const std::lock_guard guard(registry().mutex);
  std::erase(registry().all, &locks);
}

void withdraw_all_on(FileIdentity file) {
  const std::lock_guard guard(registry().mutex);
  for (Locks* const locks : registry().all) {
    if (locks->file() == file) locks->withdraw_unless_writing();
  }
}

void watch() {
  const std::lock_guard guard(registry().mutex);
  if (registry().is_watched) return;
  std::thread thread = quiet_thread(withdraw_idle_ones);
  registry().is_watched = thread.joinable();
  if (thread.joinable()) thread.detach();
}

}  // namespace typeflat::detail::writers
