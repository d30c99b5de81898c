#include "storage.hpp"

#include "stopwatch.hpp"

namespace typeflat::detail {
/// Runs `action` if `flag` is raised, as other threads may do again meanwhile. A failure leaves it raised.
template <class Action>
void Storage::lower(std::atomic<bool>& flag, Action action) {
  const std::lock_guard guard(lowering_);
  if (!flag.exchange(false)) return;
  try {
    action();
  } catch (...) {
    flag = true;
    throw;
  }
}

void Storage::note_change() {
  is_dirty_.store(true, std::memory_order_release);
  is_unsettled_.store(file_system_.writes_behind, std::memory_order_release);
}

int64_t Storage::move(Flow flow, int64_t offset, std::byte* data, int64_t size, IoReport& report) {
  const Stopwatch watch(report.io_seconds);
  int64_t done = 0;
  for (int64_t moved = 1; done < size && moved > 0; done += moved, ++report.file_calls) {
    moved = driver_->move(flow, offset + done, data + done, size - done);
    if (flow == Write) note_change();
  }
  report.file_bytes += done;
  return done;
}

bool Storage::write_mapped(std::span<const Share> shares, Range hull, IoReport& report) {
  // A mapping cannot make the file longer, so the last byte goes first.
  const Share& last =
      *std::ranges::max_element(shares, {}, [](const Share& share) { return share.stretch.upper(); });
  write(hull.upper - 1, last.packed + last.stretch.size() - 1, 1, report);
  const Stopwatch watch(report.io_seconds);
  if (!driver_->write_mapped(shares, hull)) return false;
  note_change();
  ++report.file_calls;
  ++report.mapped_windows;
  report.file_bytes += hull.size() - 1;
  return true;
}

void Storage::settle_now() {
  lower(is_unsettled_, [&] { driver_->settle(); });
}

int64_t Storage::size() {
  refresh();
  return driver_->size();
}

void Storage::resize(int64_t size) {
  driver_->resize(size);
  note_change();
}

void Storage::preallocate(int64_t size) {
  if (size == 0) return;
  driver_->preallocate(size);
  note_change();
}

void Storage::sync() {
  lower(is_dirty_, [&] { driver_->sync(); });
  distrust_cache();
}

// A flush is the one call that makes every caching client ask its server.
void Storage::refresh() {
  lower(is_stale_, [&] {
    driver_->sync();
    driver_->settle();
    driver_->forget_cached_data();
  });
}

}  // namespace typeflat::detail
