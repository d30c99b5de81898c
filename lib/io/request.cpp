#include "typeflat/request.hpp"

#include "background/task.hpp"

namespace typeflat {

Request::Request(std::shared_ptr<detail::Task> task, bool borrows_buffer)
    : task_(std::move(task)), borrows_buffer_(borrows_buffer) {}

Request& Request::operator=(Request&& other) noexcept {
  const Request earlier(std::move(*this));
  task_ = std::move(other.task_);
  report_ = other.report_;
  borrows_buffer_ = other.borrows_buffer_;
  return *this;
}

Request::~Request() {
  if (task_ && borrows_buffer_) detail::Failure().attempt([&] { task_->await(); });
}

bool Request::test() {
  if (task_ && !task_->test()) return false;
  wait();
  return true;
}

std::int64_t Request::wait() {
  if (!task_) return report_.bytes;
  task_->await();
  const std::shared_ptr<detail::Task> task = std::move(task_);
  task->wait();
  report_ = task->outcome->report;
  return report_.bytes;
}

}  // namespace typeflat
