#pragma once

#include <memory>

#include "typeflat/io_report.hpp"

namespace typeflat {
namespace detail {
struct Task;
}

/// A read or write of a File that goes on after its call. It may outlive the File, and is used by one thread
/// with it. A failure that `test` or `wait` does not throw is thrown by the File's next `sync` or `close`.
class Request {
 public:
  /// One that is done.
  Request() = default;
  Request(Request&& other) noexcept = default;
  Request& operator=(Request&& other) noexcept;
  /// Waits for as long as the caller's buffer is in use.
  ~Request();

  /// Whether it is done. The ranks may do a collective one within their tests.
  [[nodiscard]] bool test();
  /// Returns the bytes moved.
  std::int64_t wait();
  /// Once it is done. Requests that were merged each tell of their common pass.
  [[nodiscard]] const IoReport& report() const { return report_; }

 private:
  friend class File;
  Request(std::shared_ptr<detail::Task> task, bool borrows_buffer);

  std::shared_ptr<detail::Task> task_;
  bool borrows_buffer_ = false;
  IoReport report_;
};

}  // namespace typeflat
