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

Failure Task::conclude() {
  Failure failure;
  failure.attempt([&] { await(); });
  if (failure.error()) return failure;
  failure = outcome->failure;
  for (const std::shared_ptr<Outcome>& part : parts) {
    add_counts(outcome->report, part->report);
    failure.attempt([&] { part->failure.rethrow(); });
  }
  if (promise) failure.attempt([&] { promise->hearsay->failure.rethrow(); });
  if (!failure.error()) parts.clear();
  return failure;
}

void Task::note_reported() {
  // A wait that has itself failed has told nothing.
  if (!backlog.expired()) return;
  outcome->is_reported = true;
  for (const std::shared_ptr<Outcome>& part : parts) part->is_reported = true;
  if (promise) promise->hearsay->is_reported = true;
}

void Task::wait() {
  const Failure failure = conclude();
  if (failure.error()) note_reported();
  failure.rethrow();
}

}  // namespace typeflat::detail
