#include "own_work.hpp"

namespace typeflat::detail {
namespace {

using SteadyClock = std::chrono::steady_clock;

bool gains_from_merging(const Task& task) {
  return task.overview.has_gaps_in_a_request() || task.overview.bytes.value < thresholds::least_unmerged;
}

}  // namespace

std::optional<int64_t> widest_sieve_when_merged(Flow flow, const Settings& settings, bool had_gaps,
                                                bool has_gaps) {
  if (settings.is_exclusive) return settings.widest_sieve_together;
  if (flow == Write && settings.widest_sieve_together > 0 && had_gaps && has_gaps) return std::nullopt;
  return 0;
}

bool share_result(std::span<const TaskPtr> tasks, const IoReport& report, const Failure& failure,
                  bool is_whole) {
  if (!is_whole && !failure.error()) return false;
  IoReport shared = report;
  for (const TaskPtr& task : tasks) {
    if (tasks.size() > 1) ++shared.place_in_merger;
    task->take_result(shared, task->overview.bytes.value, failure, true);
  }
  return true;
}

void OwnWork::run(Task& task) {
  Operation operation(channel_, task.flow, task.access.request, task.outcome->failure);
  if (task.widest_sieve) operation.limit_sieving(*task.widest_sieve);
  Failure failure;
  failure.attempt([&] { operation.run(Scope::Alone); });
  task.take_result(operation.report(), operation.moved(), failure);
}

void OwnWork::start(const TaskPtr& task, std::vector<std::shared_ptr<Promise>> earlier) {
  const Settings& settings = channel_.settings;
  const bool is_quick = settings.is_local &&
                        direct_cost(task->flow, task->overview, settings) < thresholds::least_in_background;
  const bool needs_no_thread = task->overview.bytes.value == 0 || (is_quick && is_idle() && earlier.empty());
  if (!needs_no_thread && !channel_.is_atomic) return add(task, std::move(earlier));
  run(*task);
  note_failure(task->outcome);
}

void OwnWork::add(const TaskPtr& task, std::vector<std::shared_ptr<Promise>> earlier, int64_t bytes) {
  std::unique_lock lock(mutex_);
  entries_.push_back({task, std::move(earlier)});
  last_added_ = SteadyClock::now();
  try {
    task->ticket = worker_.enqueue([this] { run_first(); }, bytes);
  } catch (...) {
    entries_.pop_back();
    throw;
  }
  lock.unlock();
  worker_.start();
}

std::vector<TaskPtr> OwnWork::take_run() {
  std::unique_lock lock(mutex_);
  const Entry& first = entries_.front();
  if (first.has_run) return {};
  const bool is_slow = !channel_.settings.is_local && first.task->overview.has_gaps_in_a_request();
  for (const auto latest = SteadyClock::now() + thresholds::linger_while_held;
       is_slow && worker_.has_thread();) {
    const auto until = std::min(last_added_ + thresholds::linger, latest);
    if (SteadyClock::now() >= until) break;
    lock.unlock();
    std::this_thread::sleep_until(until);
    lock.lock();
  }
  std::vector<TaskPtr> tasks;
  for (Entry& entry : entries_) {
    const bool follows = entry.task->flow == first.task->flow && entry.earlier.empty() &&
                         gains_from_merging(*entry.task) && gains_from_merging(*first.task);
    if (!tasks.empty() && !follows) break;
    tasks.push_back(entry.task);
    entry.has_run = true;
  }
  return tasks;
}

void OwnWork::run_first() {
  const auto first = [&]() -> Entry& {
    const std::lock_guard guard(mutex_);
    return entries_.front();
  };
  Entry& entry = first();
  entry.task->outcome->failure.attempt([&] {
    for (const std::shared_ptr<Promise>& promise : entry.earlier) is_kept(*promise, Wait::Yes);
  });
  std::vector<TaskPtr> tasks;
  Failure().attempt([&] { tasks = take_run(); });
  if (tasks.size() < 2 || !run_merged(tasks)) {
    for (const TaskPtr& task : tasks) run(*task);
  }
  if (!entry.has_run) run(*entry.task);
  // An exchange may have begun meanwhile, and settled only the first bytes.
  if (entry.task->flow == Write) channel_.has_written_own = true;
  note_failure(entry.task->outcome);
  const std::lock_guard guard(mutex_);
  entries_.pop_front();
}

bool OwnWork::run_merged(std::span<const TaskPtr> tasks) {
  const Flow flow = tasks[0]->flow;
  std::vector<Access*> parts;
  Overview apart;
  for (const TaskPtr& task : tasks) {
    if (task->outcome->failure.error()) return false;
    parts.push_back(&task->access);
    merge_into(apart, task->overview);
  }
  std::optional<Access> merged = merge(flow, parts);
  if (!merged) return false;
  const Overview overview = Overview::of(merged->request.file());
  const auto widest = widest_sieve_when_merged(flow, channel_.settings, apart.has_gaps_in_a_request(),
                                               !overview.seems_dense());
  const bool has_fewer_runs = static_cast<double>(overview.runs.value) <=
                              thresholds::most_runs_merged * static_cast<double>(apart.runs.value);
  if (!widest || !has_fewer_runs) return false;
  Operation operation(channel_, flow, merged->request);
  operation.limit_sieving(*widest);
  Failure failure;
  failure.attempt([&] { operation.run(Scope::Alone); });
  return share_result(tasks, operation.report(), failure, operation.moved() == overview.bytes.value);
}

void OwnWork::await_conflicts(Flow flow, Range range) {
  Worker::Ticket last = 0;
  {
    const std::lock_guard guard(mutex_);
    for (const Entry& entry : entries_) {
      if (entry.task->conflicts_with(flow, range)) last = entry.task->ticket;
    }
  }
  worker_.await(last);
}

bool OwnWork::is_kept(Promise& promise, Wait wait) {
  if (promise.is_kept || !promise.handover) return true;
  Handover::Sign sign;
  for (Worker::Duration pause = thresholds::first_pause; (sign = promise.handover->look()).is_writing;
       pause = std::min<Worker::Duration>(2 * pause, thresholds::longest_pause)) {
    if (wait == Wait::No) return false;
    std::this_thread::sleep_for(pause);
  }
  Failure failure = promise.handover->outcome->failure;
  failure.attempt([&] {
    if (sign.failure) fail(*sign.failure, "a write in the background failed on another rank");
  });
  note_kept(promise, failure);
  return true;
}

void OwnWork::note_kept(Promise& promise, const Failure& failure) {
  channel_.storage.distrust_cache();
  const std::lock_guard guard(mutex_);
  if (failure.error()) note_locked(promise.hearsay, failure);
  if (promise.is_kept) return;
  promise.hearsay->failure = failure;
  promise.is_kept = true;
}

void OwnWork::note_failure(const std::shared_ptr<Outcome>& outcome) {
  if (!outcome->failure.error()) return;
  const std::lock_guard guard(mutex_);
  note_locked(outcome, outcome->failure);
}

void OwnWork::note_locked(const std::shared_ptr<Outcome>& outcome, const Failure& failure) {
  std::erase_if(failed_, [&](const Untold& earlier) {
    return earlier.outcome == outcome || (earlier.outcome->is_reported && !earlier.outcome->fails_for_all);
  });
  failed_.push_back({outcome, failure});
}

Failure OwnWork::take_failure(Scope scope) {
  const std::lock_guard guard(mutex_);
  Failure first;
  for (const Untold& untold : failed_) {
    const bool is_new_here = !untold.outcome->is_reported.exchange(true);
    const bool is_new_elsewhere = scope == Scope::Together && untold.outcome->fails_for_all.exchange(false);
    if (is_new_here || is_new_elsewhere) first.attempt([&] { untold.failure.rethrow(); });
  }
  std::erase_if(failed_, [](const Untold& untold) { return !untold.outcome->fails_for_all; });
  return first;
}

}  // namespace typeflat::detail
