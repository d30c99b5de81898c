#include "leavers.hpp"

#include "backlog.hpp"

namespace typeflat::detail::leavers {
namespace {

struct Leavers {
  std::recursive_mutex mutex;
  std::vector<Backlog*> backlogs;
  std::vector<std::pair<std::unique_ptr<Meetings>, int64_t>>
      meetings;  ///< And their files' numbers of calls.

  void drop_quiet_meetings() {
    std::erase_if(meetings, [](const auto& one) { return one.first->wind_up(one.second); });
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
  for (Backlog* const backlog : all.backlogs) Failure().attempt([&] { backlog->leave(); });
  const auto until = std::chrono::steady_clock::now() + thresholds::longest_wait_at_finalize;
  Failure().attempt([&] {
    while (!(all.meetings.empty() && all.backlogs.empty()) && std::chrono::steady_clock::now() < until) {
      all.drop_quiet_meetings();
      std::erase_if(all.backlogs, [](Backlog* backlog) { return backlog->decline_at_once(); });
    }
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

void adopt(std::unique_ptr<Meetings> meetings, int64_t calls) {
  const std::lock_guard guard(leavers().mutex);
  leavers().meetings.emplace_back(std::move(meetings), calls);
  leavers().drop_quiet_meetings();
}

}  // namespace typeflat::detail::leavers
