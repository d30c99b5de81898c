#include "task.hpp"

#include "backlog.hpp"

namespace typeflat::detail {
namespace {

void add_counts(IoReport& report, const IoReport& more) {
  for (int64_t IoReport::* const count :
       {&IoReport::file_calls, &IoReport::file_bytes, &IoReport::mapped_windows})
    report.*count += more.*count;
  report.copy_seconds += more.copy_seconds;
  report.io_seconds += more.io_seconds;
}

}  // namespace

void Task::take_result(const IoReport& report, int64_t bytes, const Failure& failure, bool is_merged) {
  outcome->report = report;
  overview.describe(outcome->report);
  // A copy or a merged request counts otherwise than the caller.
  if (flow == Write || is_merged) outcome->report.bytes = access.callers_bytes;
  outcome->failure.attempt([&] { failure.rethrow(); });
  moved = bytes;
  access = {};
}

bool Task::test() {
  const std::shared_ptr<Backlog> owner = backlog.lock();
  return !owner || owner->test(*this);
}

void Task::await() {
  if (const std::shared_ptr<Backlog> owner = backlog.lock(); owner && !has_ended()) owner->wait(*this);
  backlog.reset();
}

void Task::wait() {
  await();
  for (const std::shared_ptr<Outcome>& part : std::exchange(parts, {})) {
    add_counts(outcome->report, part->report);
    outcome->failure.attempt([&] { part->failure.rethrow(); });
    if (!fails_for_all) part->is_reported = true;
  }
  if (!fails_for_all) outcome->is_reported = true;
  outcome->failure.rethrow();
}

}  // namespace typeflat::detail
