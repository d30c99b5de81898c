#pragma once

#include "operation/operation.hpp"
#include "task.hpp"

namespace typeflat::detail {

/// The tasks that one rank does by itself on its worker, and what has failed in the background. Any thread
/// may call it, and it calls no MPI.
class OwnWork {
 public:
  explicit OwnWork(Channel& channel) : channel_(channel), worker_(!channel.storage.driver().calls_mpi()) {}

  [[nodiscard]] Worker& worker() { return worker_; }
  [[nodiscard]] bool is_idle() const { return worker_.has_done(worker_.last()); }

  /// Runs it on the calling thread.
  void run(Task& task);
  /// Queues it, behind the `earlier` promises. Its copy holds `bytes`.
  void add(const TaskPtr& task, std::vector<std::shared_ptr<Promise>> earlier, int64_t bytes = 0);
  /// The same, unless it is better done at once.
  void start(const TaskPtr& task, std::vector<std::shared_ptr<Promise>> earlier);
  /// Waits for the tasks that an access of `range` could see or overtake.
  void await_conflicts(Flow flow, Range range);

  /// Returns whether the other ranks' aggregators have ended, after one look or once they have. This rank's
  /// own jobs for it must be done. Throws if the file cannot tell.
  bool is_kept(Promise& promise, Wait wait);
  /// All aggregators have ended, with this `failure`.
  void note_kept(Promise& promise, const Failure& failure);

  /// For `take_failure`, unless there is none or the program hears of it before.
  void note_failure(const std::shared_ptr<Outcome>& outcome);
  /// For a call that throws it on this rank, or on all.
  Failure take_failure(Scope scope);

 private:
  struct Entry {
    TaskPtr task;
    std::vector<std::shared_ptr<Promise>> earlier;
    bool has_run = false;
  };

  struct Untold {
    std::shared_ptr<Outcome> outcome;
    Failure failure;
  };

  void note_locked(const std::shared_ptr<Outcome>& outcome, const Failure& failure);
  void run_first();
  /// The first entry's task, and those behind it that may be merged with it.
  std::vector<TaskPtr> take_run();
  bool run_merged(std::span<const TaskPtr> tasks);

  Channel& channel_;
  std::mutex mutex_;
  std::deque<Entry> entries_;  ///< Each has a job, which removes it.
  std::chrono::steady_clock::time_point last_added_;
  std::vector<Untold> failed_;
  Worker worker_;
};

/// What the tasks of one merged request may do with its gaps. Nothing if they are better left apart, since a
/// host would rewrite the gaps in each of them, but not those between them.
std::optional<int64_t> widest_sieve_when_merged(Flow flow, const Settings& settings, bool had_gaps,
                                                bool has_gaps);

/// Gives `tasks` the result of their merged request. Returns false if a read met the end of the file.
bool share_result(std::span<const TaskPtr> tasks, const IoReport& report, const Failure& failure,
                  bool is_whole);

}  // namespace typeflat::detail
