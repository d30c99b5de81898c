#pragma once

#include "joint_work.hpp"
#include "meetings.hpp"

namespace typeflat::detail {

/// All that is outstanding on one file. It decides when each task is done and by whom, and makes later calls
/// see or await it. Any thread may call it.
///
/// A nonblocking collective that other ranks could help with is deferred until they meet, in a test, a wait
/// or a later collective call. A rank that waits in vain does its part alone.
class Backlog : public std::enable_shared_from_this<Backlog> {
 public:
  /// While it is held, the file's collective calls are this thread's.
  using Turn = std::unique_lock<std::recursive_mutex>;

  /// If `has_threads`, all ranks run under `MPI_THREAD_MULTIPLE`, and meet by themselves.
  Backlog(Channel& channel, std::shared_ptr<const Group> group, bool has_threads);
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  ~Backlog();

  /// These wait for no other rank.
  void start_alone(const TaskPtr& task);
  void start_together(const TaskPtr& task);
  /// These are collective. A failure of the task so far is thrown on every rank.
  void begin(const TaskPtr& task);
  void write_behind(const TaskPtr& task);

  bool test(Task& task);
  void wait(Task& task);

  /// Before a blocking independent access.
  void make_way(Flow flow, const Stretch& file) {
    if (is_in_use_ && !file.empty()) make_way(flow, file.hull());
  }
  void make_way(Flow flow, Range range);
  /// Collective, before any other collective call.
  [[nodiscard]] Turn line_up();
  /// The same, and ends all that is outstanding on any rank.
  [[nodiscard]] Turn drain();
  /// Ends all that this rank has started, and depends on no other.
  void finish_own();
  /// The same, and this rank no longer meets the others by itself.
  void leave();
  /// Declines the meetings that are due. Returns whether they are all over.
  bool decline_at_once();
  /// One that the program has not heard of, for a call that throws it on this rank or on all.
  [[nodiscard]] Failure take_failure(Scope scope) { return own_.take_failure(scope); }

 private:
  using Clock = std::chrono::steady_clock;

  /// Until all ranks are passing. Returns their last roll call.
  Meetings::Roll pass(std::optional<Meetings::Roll> news);
  /// Calls a meeting if one is due, and advances it. Returns false if the others have not answered by
  /// `until`, or not arrived within a further `stay`.
  bool attend(bool insists, Clock::time_point until, Clock::duration stay);
  void carry_out(const Meetings::Verdict& verdict, Ending ending = Ending::Now);
  /// Tries for a meeting about a deferred task, and releases it once that has taken too long.
  void press(Task& task, Wait wait);
  /// Spares the other ranks a wait for this one, which has nothing left to meet about.
  void excuse();
  [[nodiscard]] Clock::duration patience();

  void note_use();
  void defer(const TaskPtr& task, bool goes_alone);
  /// Leaves the deferred tasks to the worker, up to the last that `is_needed`. They must not overtake those
  /// of a meeting, so it waits for that or does nothing.
  template <class Test>
  void release(Test is_needed, Wait wait = Wait::Yes);
  void release(const TaskPtr& task);
  /// Releases or awaits the collective tasks that an access of `range` could see or overtake.
  void clear_calls(Flow flow, Range range);
  [[nodiscard]] int64_t started();
  [[nodiscard]] bool has_unsettled_calls();

  /// Has the attendant act at `time`, unless it is told another before.
  void wake_at(Clock::time_point time);
  void attend_unasked();

  Channel& channel_;
  const bool has_threads_;
  std::atomic<bool> is_in_use_ = false;
  OwnWork own_;
  JointWork joint_;

  std::recursive_mutex turn_;
  std::unique_ptr<Meetings> meetings_;
  /// Of the writes behind that are held, on all ranks, and the most that one rank may hold of them.
  Overview held_;
  int64_t most_held_ = 0;

  std::mutex mutex_;
  std::deque<JointWork::Call> calls_;  ///< That no meeting has settled.
  std::vector<JointWork::Call> claimed_;
  std::condition_variable has_released_;
  int64_t started_ = 0;
  int64_t settled_ = 0;
  std::optional<Clock::time_point> wake_time_;
  std::atomic<bool> has_left_ = false;
  std::condition_variable wakening_;
  std::thread attendant_;
};

}  // namespace typeflat::detail
