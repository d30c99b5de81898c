#include "leavers.hpp"

#include "backlog.hpp"

namespace typeflat::detail::leavers {
namespace {

struct Leavers {
  std::recursive_mutex mutex;
  std::vector<Backlog*> backlogs;
  std::vector<std::unique_ptr<Meetings>> meetings;

  void drop_quiet_meetings() {
    std::erase_if(meetings, [](const auto& one) { return one->is_quiet(); });
  }
};

/// Never destroyed: files may be closed from handlers that run at exit.
Leavers& leavers() {
  static Leavers& all = *new Leavers();
  return all;
}

void end_all() {
  Leavers& all = leavers();
  const std::lock_guard guard(all.mutex);
  for (Backlog* const backlog : std::exchange(all.backlogs, {})) Failure().attempt([&] { backlog->leave(); });
  const auto until = std::chrono::steady_clock::now() + thresholds::longest_wait_at_finalize;
  Failure().attempt([&] {
    while (!all.meetings.empty() && std::chrono::steady_clock::now() < until) all.drop_quiet_meetings();
  });
}

}  // namespace

void add(Backlog& backlog) {
  static std::once_flag once;
  std::call_once(once, at_finalize, end_all);
  const std::lock_guard guard(leavers().mutex);
  leavers().backlogs.push_back(&backlog);
}

void remove(Backlog& backlog) {
  const std::lock_guard guard(leavers().mutex);
  std::erase(leavers().backlogs, &backlog);
}

void adopt(std::unique_ptr<Meetings> meetings) {
  const std::lock_guard guard(leavers().mutex);
  leavers().meetings.push_back(std::move(meetings));
  leavers().drop_quiet_meetings();
}

}  // namespace typeflat::detail::leavers
