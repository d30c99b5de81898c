#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "check.hpp"

namespace typeflat::detail {

/// Runs one file's jobs in order, on a thread that starts with the first and sleeps while there is none. A
/// job calls no MPI and does not throw. Whoever waits for one that has not begun runs it instead.
class Worker {
 public:
  using Ticket = int64_t;  ///< 0 stands for no job.
  using Duration = std::chrono::nanoseconds;

  /// Without `has_thread`, each job runs as it is added.
  explicit Worker(bool has_thread) : has_thread_(has_thread) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] bool has_thread() const { return has_thread_; }
  /// The job holds `bytes` of memory until it is done.
  Ticket add(std::function<void()> job, int64_t bytes = 0) {
    const Ticket ticket = enqueue(std::move(job), bytes);
    start();
    return ticket;
  }
  /// The same in two steps, of which the first runs nothing.
  Ticket enqueue(std::function<void()> job, int64_t bytes);
  void start();
  [[nodiscard]] Ticket last() const { return added_; }
  [[nodiscard]] bool has_done(Ticket ticket) const { return done_ >= ticket; }

  void await(Ticket ticket);
  /// Returns whether it is done. Runs no job.
  bool await_for(Ticket ticket, Duration most);
  /// Until the jobs' memory leaves room for `bytes` in `budget`, or there is no job.
  void await_room(int64_t bytes, int64_t budget);

 private:
  struct Job {
    std::function<void()> run;
    int64_t bytes;
  };

  template <class Condition>
  void work_until(Condition is_met);
  void run_next(std::unique_lock<std::mutex>& lock);
  void serve();

  std::atomic<bool> has_thread_;
  std::mutex mutex_;
  std::condition_variable has_job_;
  std::condition_variable has_progressed_;
  std::deque<Job> jobs_;
  std::atomic<Ticket> added_ = 0;
  std::atomic<Ticket> done_ = 0;
  int64_t bytes_ = 0;
  bool is_running_ = false;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace typeflat::detail
