#pragma once

#include "own_work.hpp"

namespace typeflat::detail {

/// When a collective write's data leaves the caller's buffer, and when it reaches the file.
enum class Ending : std::uint8_t {
  Now,       ///< Both before the call returns.
  Borrowed,  ///< Both may be later.
  Behind,    ///< The buffer is free on return.
};

/// Does tasks together with the other ranks, and keeps track of the writes that then go on in the background.
/// One thread at a time may make its collective calls.
class JointWork {
 public:
  /// One collective call. Its task is null if this rank has nothing, or has dealt with it alone.
  struct Call {
    Flow flow;
    TaskPtr task;
  };

  JointWork(Channel& channel, OwnWork& own) : channel_(channel), own_(own) {}

  /// Collective. Merges neighbours of one flow, and leaves failures with the tasks.
  void run(std::span<const Call> calls, Ending ending);
  /// Collective: waits until all ranks' work in the background has ended, and tells each how.
  void finish();

  /// For a reduction: how many promises this rank has kept without a failure. Then the lowest of all ranks.
  [[nodiscard]] Lowest count_kept();
  void forget_kept(Lowest count);
  /// The promises that an access of `range` must wait for.
  [[nodiscard]] std::vector<std::shared_ptr<Promise>> promises_on(Range range);
  [[nodiscard]] bool has_promises() const { return has_promises_; }

 private:
  /// Returns false if the tasks must be done one by one.
  bool run_merged(Flow flow, std::span<const TaskPtr> tasks, Ending ending);
  void run_one(Flow flow, Access& access, std::span<const TaskPtr> tasks, std::optional<int64_t> widest_sieve,
               Ending ending);
  void note_failure_of_others(const Failure& failure);
  /// Queues copies of `access`, a few windows at a time.
  void copy_behind(Access& access, std::span<const TaskPtr> tasks, int64_t widest_sieve);
  std::shared_ptr<Promise> promise(const Overview& overview);
  [[nodiscard]] int64_t budget() const;
  [[nodiscard]] int64_t budget_of_aggregator() const;

  Channel& channel_;
  OwnWork& own_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Promise>> promises_;  ///< The same on every rank.
  std::atomic<bool> has_promises_ = false;
  int64_t forgotten_ = 0;
  std::optional<int64_t> token_;
};

}  // namespace typeflat::detail
