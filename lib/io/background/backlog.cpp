#include "backlog.hpp"

#include "choose/choose.hpp"
#include "leavers.hpp"
#include "quiet_thread.hpp"

namespace typeflat::detail {
namespace {

constexpr Range whole_file{0, INT64_MAX};

Range hull_of(const Task& task) { return {task.overview.extent.lower, task.overview.extent.upper}; }

}  // namespace

Backlog::Backlog(Channel& channel, std::shared_ptr<const Group> group, bool has_threads)
    : channel_(channel),
      has_threads_(has_threads),
      own_(channel),
      joint_(channel, own_),
      meetings_(std::make_unique<Meetings>(std::move(group))) {}

Backlog::~Backlog() {
  leavers::remove(*this);
  Failure().attempt([&] {
    leave();
    if (meetings_->is_open() && !is_finalized()) leavers::adopt(std::move(meetings_), started_);
  });
}

void Backlog::note_use() {
  if (!is_in_use_.exchange(true)) leavers::add(*this);
}

void Backlog::start_alone(const TaskPtr& task) {
  note_use();
  task->backlog = weak_from_this();
  clear_calls(task->flow, hull_of(*task));
  own_.start(task, joint_.promises_on(hull_of(*task)));
}

void Backlog::start_together(const TaskPtr& task) {
  const Settings& settings = channel_.settings;
  const Flow flow = task->flow;
  const int ranks = channel_.group.size();
  // A page cache serves two readers of every byte sooner than they can meet.
  const bool gains_locally = channel_.has_view_with_gaps && (flow == Write || ranks > 2);
  const bool may_meet = settings.exchange[flow] != Hints::Disable && (!settings.is_local || gains_locally);
  task->outcome->fails_for_all = ranks > 1;
  if (ranks == 1 || !may_meet || channel_.is_atomic) return start_alone(task);
  const bool goes_alone = has_left_ || is_best_alone(flow, task->overview, settings);
  defer(task, goes_alone);
  if (has_threads_) wake_at(Clock::now() + thresholds::linger);
}

void Backlog::defer(const TaskPtr& task, bool goes_alone) {
  note_use();
  task->backlog = weak_from_this();
  {
    const std::lock_guard guard(mutex_);
    goes_alone = ++started_ <= settled_ || goes_alone;
    if (!goes_alone) task->state = Task::State::Deferred;
    if (started_ > settled_) calls_.push_back({task->flow, goes_alone ? nullptr : task});
  }
  if (goes_alone) start_alone(task);
}

void Backlog::begin(const TaskPtr& task) {
  const Turn turn = line_up();
  note_use();
  carry_out({.calls = started(), .is_together = true});
  task->backlog = weak_from_this();
  const JointWork::Call call{task->flow, task};
  joint_.run({&call, 1}, channel_.is_atomic ? Ending::Now : Ending::Borrowed);
  if (!task->is_prefetched) return;
  task->outcome->fails_for_all = channel_.group.size() > 1;
  defer(task, false);
  if (has_threads_) wake_at(Clock::now());
}

void Backlog::write_behind(const TaskPtr& task) {
  const Turn turn(turn_);
  const Settings& settings = channel_.settings;
  Meetings::Roll own;
  own.has_failed.value = task->outcome->failure.error().has_value();
  own.overview = task->overview;
  own.largest.value = task->overview.bytes.value;
  const Meetings::Roll all = pass(own);
  if (all.has_failed.value) channel_.group.agree(task->outcome->failure);
  joint_.forget_kept(all.promises_kept);
  merge_into(held_, all.overview);
  most_held_ += all.largest.value + thresholds::record_of_held_call;
  const bool fits = most_held_ <= settings.behind_budget / thresholds::parts_of_budget_held;
  const bool may_hold = fits && !channel_.is_atomic && !has_left_;
  const bool is_held = may_hold && is_worth_holding(all.overview, held_, settings);
  task->outcome->fails_for_all = channel_.group.size() > 1;
  if (is_held) {
    own_.worker().await_room(most_held_, settings.behind_budget);
    Access given = std::exchange(task->access, {});
    task->outcome->failure.attempt([&] { task->access = given.copy(0, given.request.file().size()); });
  }
  task->is_held = is_held;
  defer(task, false);
  if (!is_held)
    return carry_out({.calls = started(), .is_together = true},
                     channel_.is_atomic ? Ending::Now : Ending::Behind);
  const bool may_go_alone = own_.worker().has_thread() && is_bearable_alone(held_, settings);
  if (has_threads_ || may_go_alone) return wake_at(Clock::now() + thresholds::linger_while_held);
  const std::lock_guard guard(mutex_);
  wake_time_.reset();
}

template <class Test>
void Backlog::release(Test is_needed, Wait wait) {
  const auto is_wanted = [&](const auto& call) { return call.task && is_needed(*call.task); };
  const auto may_go_on = [&] { return claimed_.empty() || std::ranges::none_of(calls_, is_wanted); };
  // Until they are queued, no later call may find that they are gone.
  std::unique_lock lock(mutex_);
  if (wait == Wait::No && !may_go_on()) return;
  has_released_.wait(lock, may_go_on);
  const auto last = std::find_if(calls_.rbegin(), calls_.rend(), is_wanted);
  for (JointWork::Call& call : std::ranges::subrange(calls_.begin(), last.base()))
    release(std::exchange(call.task, nullptr));
}

void Backlog::release(const TaskPtr& task) {
  if (!task) return;
  const int64_t held = task->is_held ? task->overview.bytes.value + thresholds::record_of_held_call : 0;
  own_.add(task, joint_.promises_on(hull_of(*task)), held);
  task->state = Task::State::Released;
}

int64_t Backlog::started() {
  const std::lock_guard guard(mutex_);
  return started_;
}

bool Backlog::has_unsettled_calls() {
  const std::lock_guard guard(mutex_);
  return !calls_.empty();
}

void Backlog::carry_out(const Meetings::Verdict& verdict, Ending ending) {
  std::vector<JointWork::Call> calls;
  {
    const std::lock_guard guard(mutex_);
    if (verdict.calls <= settled_) return;
    for (; settled_ < verdict.calls && !calls_.empty(); ++settled_, calls_.pop_front()) {
      const TaskPtr& task = calls.emplace_back(std::move(calls_.front())).task;
      if (!verdict.is_together) release(task);
      if (verdict.is_together && task) task->state = Task::State::Claimed;
    }
    settled_ = verdict.calls;
    if (verdict.is_together) claimed_ = calls;
  }
  held_ = {};
  most_held_ = 0;
  if (!verdict.is_together) return;
  Failure failure;
  failure.attempt([&] { joint_.run(calls, ending); });
  const std::lock_guard guard(mutex_);
  for (const auto& [flow, task] : std::exchange(claimed_, {})) {
    if (!task) continue;
    if (failure.error()) {
      task->outcome->failure = failure;
      own_.note_failure(task->outcome);
    }
    task->state = Task::State::Released;
  }
  has_released_.notify_all();
}

Meetings::Roll Backlog::pass(std::optional<Meetings::Roll> news) {
  for (;;) {
    if (!meetings_->is_open()) {
      if (!news && !has_unsettled_calls()) return {};
      Meetings::Roll own = news.value_or(Meetings::Roll());
      own.has_passer.value = true;
      own.promises_kept = joint_.count_kept();
      meetings_->call(own);
    }
    const std::optional<Meetings::Verdict> verdict = meetings_->advance(started());
    if (verdict && verdict->roll.is_passing.value) return verdict->roll;
    if (verdict) carry_out(*verdict);
  }
}

Backlog::Turn Backlog::line_up() {
  Turn turn(turn_);
  if (is_in_use_) pass(std::nullopt);
  return turn;
}

Backlog::Turn Backlog::drain() {
  Turn turn = line_up();
  if (!is_in_use_) return turn;
  carry_out({.calls = started(), .is_together = true});
  joint_.finish();
  return turn;
}

bool Backlog::attend(bool insists, Clock::time_point until, Clock::duration stay) {
  if (!meetings_->is_open()) {
    if (!has_unsettled_calls()) return true;
    Meetings::Roll own;
    own.is_passing.value = false;
    own.insists.value = insists;
    meetings_->call(own);
  }
  for (bool had_arrived = false;;) {
    if (const std::optional<Meetings::Verdict> verdict = meetings_->advance(started())) {
      carry_out(*verdict);
      return true;
    }
    if (meetings_->has_arrived() && !std::exchange(had_arrived, true))
      until = std::max(until, Clock::now() + stay);
    // Under threads, a rank that has answered the roll call is sure to come.
    const bool must_stay = meetings_->is_bound() || (has_threads_ && meetings_->has_arrived());
    if (must_stay || Clock::now() < until) continue;
    if (meetings_->has_arrived()) meetings_->decline(started());
    return false;
  }
}

Backlog::Clock::duration Backlog::patience() {
  const Settings& settings = channel_.settings;
  double nanoseconds = 0;
  const std::lock_guard guard(mutex_);
  for (const auto& [flow, task] : calls_)
    nanoseconds += task ? direct_cost(flow, task->overview, settings) : 0;
  const bool has_much_to_gain = !settings.is_local && channel_.has_view_with_gaps;
  return std::max<Clock::duration>(
      std::chrono::nanoseconds(static_cast<int64_t>(nanoseconds)),
      has_much_to_gain ? thresholds::least_remote_patience : thresholds::least_local_patience);
}

void Backlog::press(Task& task, Wait wait) {
  const Clock::duration stay = patience();
  if (!task.first_tested) task.first_tested = Clock::now();
  const Clock::time_point until = (wait == Wait::Yes ? Clock::now() : *task.first_tested) + stay;
  do {
    const Turn turn(turn_, std::try_to_lock);
    const bool has_met = turn && attend(true, wait == Wait::Yes ? until : Clock::time_point(), stay);
    if (!has_met && Clock::now() >= until) {
      if (turn && !has_threads_) meetings_->decline(started());
      release([](const Task&) { return true; }, wait);
    }
    if (!turn && wait == Wait::Yes) std::this_thread::sleep_for(thresholds::first_pause);
  } while (wait == Wait::Yes && task.state == Task::State::Deferred);
}

void Backlog::excuse() {
  const auto is_needed = [&] {
    const std::lock_guard guard(mutex_);
    return !calls_.empty() && std::ranges::all_of(calls_, [](const auto& call) { return !call.task; });
  };
  if (has_threads_ || has_left_ || !is_needed()) return;
  const Turn turn(turn_, std::try_to_lock);
  if (turn) decline_at_once();
}

bool Backlog::decline_at_once() {
  while (meetings_->is_open() || has_unsettled_calls()) {
    if (attend(true, {}, {})) continue;
    meetings_->decline(started());
    return false;
  }
  return true;
}

bool Backlog::test(Task& task) {
  if (task.state == Task::State::Deferred && !has_threads_) press(task, Wait::No);
  if (task.state == Task::State::Deferred && has_threads_) {
    if (!task.first_tested) task.first_tested = Clock::now();
    if (Clock::now() >= *task.first_tested + patience()) release([](const Task&) { return true; }, Wait::No);
  }
  if (task.state != Task::State::Released) return false;
  excuse();
  return own_.worker().has_done(task.ticket) && (!task.promise || own_.is_kept(*task.promise, Wait::No));
}

void Backlog::wait(Task& task) {
  if (task.state == Task::State::Deferred) press(task, Wait::Yes);
  if (task.state != Task::State::Released) {
    std::unique_lock lock(mutex_);
    has_released_.wait(lock, [&] { return task.state == Task::State::Released; });
  }
  excuse();
  own_.worker().await(task.ticket);
  if (task.promise) own_.is_kept(*task.promise, Wait::Yes);
}

void Backlog::clear_calls(Flow flow, Range range) {
  const auto conflicts = [&](const Task& task) { return task.conflicts_with(flow, range); };
  release(conflicts);
  std::unique_lock lock(mutex_);
  has_released_.wait(lock, [&] {
    return std::ranges::none_of(claimed_,
                                [&](const auto& call) { return call.task && conflicts(*call.task); });
  });
}

void Backlog::make_way(Flow flow, Range range) {
  if (!is_in_use_) return;
  clear_calls(flow, range);
  own_.await_conflicts(flow, range);
  for (const std::shared_ptr<Promise>& promise : joint_.promises_on(range)) {
    own_.worker().await(promise->ticket);
    own_.is_kept(*promise, Wait::Yes);
  }
}

void Backlog::finish_own() {
  if (!is_in_use_) return;
  TaskPtr last;
  {
    const std::lock_guard guard(mutex_);
    for (const JointWork::Call& call : calls_) last = call.task ? call.task : last;
  }
  if (last) wait(*last);
  clear_calls(Write, whole_file);
  own_.worker().await(own_.worker().last());
  make_way(Write, whole_file);
}

void Backlog::leave() {
  if (!is_in_use_) return;
  Failure().attempt([&] { finish_own(); });
  {
    const std::lock_guard guard(mutex_);
    has_left_ = true;
  }
  wakening_.notify_one();
  if (attendant_.joinable()) attendant_.join();
  if (!is_finalized()) decline_at_once();
}

void Backlog::wake_at(Clock::time_point time) {
  const std::lock_guard guard(mutex_);
  if (has_left_) return;
  const bool is_asleep_for_good = !wake_time_;
  wake_time_ = time;
  if (!attendant_.joinable()) attendant_ = quiet_thread([this] { attend_unasked(); });
  if (is_asleep_for_good) wakening_.notify_one();
}

// Without MPI_THREAD_MULTIPLE, this thread only hands the worker what nobody has come to merge with.
void Backlog::attend_unasked() {
  Clock::duration pause = thresholds::first_pause;
  for (std::unique_lock lock(mutex_); !has_left_;) {
    if (!wake_time_) {
      wakening_.wait(lock);
    } else if (Clock::now() < *wake_time_) {
      wakening_.wait_until(lock, Clock::time_point(*wake_time_));
    } else {
      wake_time_.reset();
      lock.unlock();
      bool goes_on = false;
      Failure().attempt([&] {
        const Turn turn(turn_);
        if (!has_threads_) return release([](const Task& task) { return task.is_held; });
        const bool has_met = attend(false, {}, {});
        pause = has_met ? Clock::duration(thresholds::first_pause)
                        : std::min<Clock::duration>(2 * pause, thresholds::longest_pause);
        goes_on = meetings_->is_open() || has_unsettled_calls();
      });
      lock.lock();
      if (goes_on && !wake_time_) wake_time_ = Clock::now() + pause;
    }
  }
}

}  // namespace typeflat::detail
