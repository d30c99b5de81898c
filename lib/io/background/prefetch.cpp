#include "prefetch.hpp"

#include "failure.hpp"
#include "spare_buffers.hpp"
#include "stopwatch.hpp"

namespace typeflat::detail {

Prefetch::Prefetch(Storage& storage, std::span<const Range> ranges) : worker_(!storage.driver().calls_mpi()) {
  for (const Range range : ranges) parts_.push_back({range});
  for (Part& part : parts_) {
    // The read that follows meets any failure again, and reports it.
    const auto fetch = [&part, &storage] {
      storage.before_reading();
      const std::shared_ptr<std::byte> data = take_buffer(part.range.size());
      if (storage.read(part.range.lower, data.get(), part.range.size(), part.report) == part.range.size())
        part.data = data;
    };
    part.ticket = worker_.add([this, fetch] {
      if (!is_abandoned_) Failure().attempt(fetch);
    });
  }
}

bool Prefetch::take(Range range, std::byte* data, IoReport& report) {
  const auto part =
      std::ranges::upper_bound(parts_, range.lower, {}, [](const Part& one) { return one.range.upper; });
  if (part == parts_.end() || range.lower < part->range.lower || range.upper > part->range.upper)
    return false;
  const Stopwatch watch(report.io_seconds);
  worker_.await(part->ticket);
  if (!part->data) return false;
  std::copy_n(part->data.get() + (range.lower - part->range.lower), range.size(), data);
  report.file_calls += std::exchange(part->report.file_calls, 0);
  report.file_bytes += std::exchange(part->report.file_bytes, 0);
  return true;
}

}  // namespace typeflat::detail
