#include "worker.hpp"

#include <utility>

#include "quiet_thread.hpp"

namespace typeflat::detail {

Worker::~Worker() {
  await(last());
  if (!thread_.joinable()) return;
  {
    const std::lock_guard guard(mutex_);
    is_ending_ = true;
  }
  has_job_.notify_one();
  thread_.join();
}

Worker::Ticket Worker::enqueue(std::function<void()> job, int64_t bytes) {
  const std::lock_guard guard(mutex_);
  jobs_.push_back({std::move(job), bytes});
  bytes_ += bytes;
  if (has_thread_ && !thread_.joinable()) {
    thread_ = quiet_thread([this] { serve(); });
    has_thread_ = thread_.joinable();
  }
  return ++added_;
}

void Worker::start() {
  has_job_.notify_one();
  if (!has_thread_) await(last());
}

void Worker::run_next(std::unique_lock<std::mutex>& lock) {
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  is_running_ = true;
  lock.unlock();
  std::exchange(job.run, nullptr)();
  lock.lock();
  is_running_ = false;
  bytes_ -= job.bytes;
  ++done_;
  has_progressed_.notify_all();
}

void Worker::serve() {
  for (std::unique_lock lock(mutex_);; run_next(lock)) {
    has_job_.wait(lock, [&] { return is_ending_ || (!jobs_.empty() && !is_running_); });
    if (is_ending_) return;
  }
}

template <class Condition>
void Worker::work_until(Condition is_met) {
  std::unique_lock lock(mutex_);
  while (!is_met()) {
    if (is_running_) {
      has_progressed_.wait(lock);
    } else {
      run_next(lock);
    }
  }
  if (!jobs_.empty()) has_job_.notify_one();
}

void Worker::await(Ticket ticket) {
  if (!has_done(ticket)) work_until([&] { return has_done(ticket); });
}

bool Worker::await_for(Ticket ticket, Duration most) {
  if (has_done(ticket) || most == Duration()) return has_done(ticket);
  std::unique_lock lock(mutex_);
  return has_progressed_.wait_for(lock, most, [&] { return has_done(ticket); });
}

void Worker::await_room(int64_t bytes, int64_t budget) {
  work_until([&] { return bytes_ + bytes <= budget || has_done(added_); });
}

}  // namespace typeflat::detail
