#pragma once

#include "driver/storage.hpp"
#include "worker.hpp"

namespace typeflat::detail {

/// Ranges of the file that a thread of their own reads into memory, for a collective read that follows.
class Prefetch {
 public:
  /// `ranges` rise.
  Prefetch(Storage& storage, std::span<const Range> ranges);
  Prefetch(const Prefetch&) = delete;
  Prefetch& operator=(const Prefetch&) = delete;
  ~Prefetch() { is_abandoned_ = true; }

  /// Waits for `range` and copies it, unless it was not asked for or could not be read whole.
  bool take(Range range, std::byte* data, IoReport& report);

 private:
  struct Part {
    Range range;
    Worker::Ticket ticket = 0;
    std::shared_ptr<std::byte> data{};
    IoReport report{};
  };

  std::vector<Part> parts_;
  std::atomic<bool> is_abandoned_ = false;
  Worker worker_;
};

}  // namespace typeflat::detail
