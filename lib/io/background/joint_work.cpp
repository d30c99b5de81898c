#include "joint_work.hpp"

#include "driver/far_bytes.hpp"
#include "operation/operation.hpp"
#include "token.hpp"

namespace typeflat::detail {
namespace {

struct Merger {
  All is_possible;
  Any had_gaps;
  Overview overview;
  auto fields() { return std::tie(is_possible, had_gaps, overview); }
};

const Handover* handover_of(const Promise& promise) {
  return promise.handover ? &*promise.handover : nullptr;
}

bool has_failed(const Promise& promise) {
  return promise.handover && promise.handover->outcome->failure.error();
}

}  // namespace

void JointWork::run(std::span<const Call> calls, Ending ending) {
  for (auto first = calls.begin(), last = first; first != calls.end(); first = last) {
    const Flow flow = first->flow;
    last = std::find_if(first, calls.end(), [&](const Call& call) { return call.flow != flow; });
    const Ending own_ending = flow == Read && ending == Ending::Behind ? Ending::Now : ending;
    if (own_ending == Ending::Now || flow == Read) finish();
    std::vector<TaskPtr> tasks;
    for (const Call& call : std::span(first, last)) {
      if (call.task) tasks.push_back(call.task);
    }
    if (last - first > 1 && run_merged(flow, tasks, own_ending)) continue;
    for (const auto& [unused, task] : std::span(first, last)) {
      Access nothing;
      run_one(flow, task ? task->access : nothing, std::span(&task, task ? 1 : 0), std::nullopt, own_ending);
    }
  }
}

bool JointWork::run_merged(Flow flow, std::span<const TaskPtr> tasks, Ending ending) {
  std::vector<Access*> parts;
  Merger own;
  for (const TaskPtr& task : tasks) {
    parts.push_back(&task->access);
    own.had_gaps.merge({task->overview.has_gaps_in_a_request()});
  }
  std::optional<Access> merged = merge(flow, parts);
  const auto has_failed_early = [](const TaskPtr& task) {
    return task->outcome->failure.error().has_value();
  };
  own.is_possible.value = merged && std::ranges::none_of(tasks, has_failed_early);
  if (merged) own.overview = Overview::of(merged->request.file());
  const Merger all = channel_.group.agree({}, own);
  const auto widest =
      widest_sieve_when_merged(flow, channel_.settings, all.had_gaps.value, !all.overview.seems_dense());
  // Calls that overlap between ranks keep their order.
  const bool may_overlap =
      flow == Write && all.overview.bytes.value > std::max<int64_t>(all.overview.span(), 0);
  if (!merged || !all.is_possible.value || !widest || may_overlap) return false;
  run_one(flow, *merged, tasks, widest, ending);
  return true;
}

void JointWork::run_one(Flow flow, Access& access, std::span<const TaskPtr> tasks,
                        std::optional<int64_t> widest_sieve, Ending ending) {
  const Settings& settings = channel_.settings;
  const Stretch file = access.request.file();
  if (!file.empty()) own_.await_conflicts(flow, file.hull());
  Operation operation(channel_, flow, access.request,
                      tasks.size() == 1 ? tasks[0]->outcome->failure : Failure());
  if (widest_sieve) operation.limit_sieving(*widest_sieve);
  operation.take_from(access.prefetch.get());
  // A write to a page cache is itself no more than a copy.
  const bool may_stay_behind = flow == Write && ending != Ending::Now && !settings.is_local;
  std::shared_ptr<Promise> made;
  bool is_lent = false;
  bool fails_apart = false;  // Whether other ranks may know nothing of a failure.
  Failure failure;
  failure.attempt([&] {
    const Route route = operation.survey();
    if (flow == Write && ending != Ending::Now) made = promise(operation.overview());
    const int64_t widest = widest_sieve.value_or(settings.widest_sieve_together);
    if (route == Route::Direct && ending == Ending::Borrowed) {
      tasks[0]->widest_sieve = widest;
      is_lent = true;
    } else if (route == Route::TwoPhase && flow == Read && ending == Ending::Borrowed &&
               is_worth_prefetching(operation.overview(), settings)) {
      access.prefetch = operation.prefetch(budget_of_aggregator());
      tasks[0]->is_prefetched = true;
    } else if (route == Route::Direct && may_stay_behind) {
      fails_apart = true;
      copy_behind(access, tasks, widest);
    } else if (route == Route::TwoPhase && may_stay_behind && settings.is_coherent &&
               own_.worker().has_thread()) {
      if (!token_) token_ = channel_.group.agree({}, Highest{random_token() % far_bytes::zone_size}).value;
      const std::lock_guard guard(mutex_);
      made->handover.emplace(channel_.storage, own_.worker(), ++*token_, budget_of_aggregator());
    } else if (route == Route::Direct && !channel_.quirks.is_strict) {
      // A blocking call would leave a failure on its rank.
      channel_.group.together([&] { operation.finish(); });
    } else {
      operation.finish();
    }
    if (made && made->handover) operation.finish(&*made->handover);
  });
  // The worker may have read meanwhile, and so cached what the aggregators have since replaced.
  if (flow == Write && operation.report().path == IoPath::TwoPhase) channel_.storage.distrust_cache();
  if (ending == Ending::Borrowed && tasks[0]->is_prefetched) return;
  if (is_lent) {
    tasks[0]->outcome->fails_for_all = channel_.group.size() > 1;
    own_.start(tasks[0], {});
  } else if (!widest_sieve && flow == Read) {
    for (const TaskPtr& task : tasks) task->take_result(operation.report(), operation.moved(), failure);
  } else if (!share_result(tasks, operation.report(), failure,
                           flow == Write || operation.moved() == file.size())) {
    fails_apart = true;
    for (const TaskPtr& task : tasks) own_.run(*task);
  }
  if (made) {
    made->ticket = own_.worker().last();
    made->is_given = true;
  }
  if (tasks.empty()) note_failure_of_others(failure);
  const Handover* const handover = made ? handover_of(*made) : nullptr;
  for (const TaskPtr& task : tasks) {
    if (made && !is_lent) task->ticket = made->ticket;
    if (handover != nullptr) task->parts.push_back(handover->outcome);
    task->promise = made;
    if (is_lent) continue;
    task->outcome->fails_for_all = fails_apart && channel_.group.size() > 1;
    own_.note_failure(task->outcome);
  }
}

// This rank has done its part alone, so its Request may have ended well.
void JointWork::note_failure_of_others(const Failure& failure) {
  if (!failure.error()) return;
  const auto outcome = std::make_shared<Outcome>();
  outcome->failure = failure;
  own_.note_failure(outcome);
}

int64_t JointWork::budget() const {
  const int64_t all = channel_.settings.behind_budget;
  return all - (all / thresholds::parts_of_budget_held);
}

int64_t JointWork::budget_of_aggregator() const {
  const int64_t share = divide_up(channel_.group.size(), channel_.settings.aggregators);
  return std::min(budget(), INT64_MAX / share) * share;
}

void JointWork::copy_behind(Access& access, std::span<const TaskPtr> tasks, int64_t widest_sieve) {
  const int64_t size = access.request.file().size();
  const int64_t most = std::clamp<int64_t>(budget() / 2, 1, thresholds::largest_copy_behind);
  for (int64_t begin = 0, end = 0; begin < size; begin = end) {
    end = begin + std::min(most, size - begin);
    own_.worker().await_room(end - begin, budget());
    const auto part = std::make_shared<Task>(Write, access.copy(begin, end));
    part->widest_sieve = widest_sieve;
    part->outcome->fails_for_all = channel_.group.size() > 1;
    for (const TaskPtr& task : tasks) task->parts.push_back(part->outcome);
    own_.add(part, {}, end - begin);
  }
}

// The bytes may now go through another rank than before, which must not overtake that one.
std::shared_ptr<Promise> JointWork::promise(const Overview& overview) {
  auto made = std::make_shared<Promise>();
  made->hull = {overview.extent.lower, overview.extent.upper};
  const auto overlaps = [&](const std::shared_ptr<Promise>& earlier) {
    return earlier->overlaps(made->hull);
  };
  if (std::ssize(promises_) >= thresholds::most_promises || std::ranges::any_of(promises_, overlaps))
    finish();
  const std::lock_guard guard(mutex_);
  has_promises_ = true;
  return promises_.emplace_back(std::move(made));
}

void JointWork::finish() {
  Worker& worker = own_.worker();
  worker.await(worker.last());
  if (!has_promises_) return;
  const auto has_failed_here = [](const std::shared_ptr<Promise>& promise) { return has_failed(*promise); };
  const bool has_any_failed =
      channel_.group.agree({}, Any{std::ranges::any_of(promises_, has_failed_here)}).value;
  for (const std::shared_ptr<Promise>& promise : promises_) {
    Failure agreed;
    if (has_any_failed && promise->handover)
      agreed.attempt([&] { channel_.group.agree(promise->handover->outcome->failure); });
    own_.note_kept(*promise, agreed);
  }
  forget_kept({forgotten_ + std::ssize(promises_)});
}

Lowest JointWork::count_kept() {
  const auto is_open = [&](const std::shared_ptr<Promise>& promise) {
    return !own_.worker().has_done(promise->ticket) || has_failed(*promise);
  };
  return {forgotten_ + (std::ranges::find_if(promises_, is_open) - promises_.begin())};
}

void JointWork::forget_kept(Lowest count) {
  const std::lock_guard guard(mutex_);
  for (; forgotten_ < count.value; ++forgotten_, promises_.pop_front())
    own_.note_kept(*promises_.front(), {});
  has_promises_ = !promises_.empty();
}

std::vector<std::shared_ptr<Promise>> JointWork::promises_on(Range range) {
  std::vector<std::shared_ptr<Promise>> found;
  if (!has_promises_) return found;
  const std::lock_guard guard(mutex_);
  for (const std::shared_ptr<Promise>& promise : promises_) {
    const bool is_open = promise->is_given && promise->handover && !promise->is_kept;
    if (is_open && promise->overlaps(range)) found.push_back(promise);
  }
  return found;
}

}  // namespace typeflat::detail
