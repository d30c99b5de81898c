#pragma once

#include "background/prefetch.hpp"
#include "channel.hpp"
#include "coverage.hpp"
#include "read_ahead.hpp"
#include "spare_buffers.hpp"

namespace typeflat::detail {

/// Reads a window's worth of shares in the cheapest way.
class WindowReader {
 public:
  WindowReader(Channel& channel, IoReport& report, Prefetch* prefetch = nullptr)
      : storage_(channel.storage), settings_(channel.settings), report_(report), prefetch_(prefetch) {}

  /// Returns the offset at which the file was found to end, or `INT64_MAX`, and shortens the shares to that.
  /// A lone share's pattern will be read up to position `read_until`.
  int64_t read(std::span<Share> shares, int64_t read_until = 0);
  /// Returns the bytes read, which are fewer only at the end of the file.
  int64_t read(Range range, std::byte* data) {
    if (prefetch_ != nullptr && prefetch_->take(range, data, report_)) return range.size();
    return storage_.read(range.lower, data, range.size(), report_);
  }

 private:
  int64_t read_cluster(std::span<const Share> shares, const Hull& hull);
  int64_t read_by_sieve(std::span<const Share> shares, const Hull& hull);
  /// Nothing if it met data that must come from a disk, and `stops_if_cold`.
  std::optional<int64_t> read_by_run(std::span<const Share> shares, bool stops_if_cold);

  Storage& storage_;
  const Settings& settings_;
  IoReport& report_;
  Prefetch* prefetch_;
  SpareBuffer window_;
  ReadAhead read_ahead_{storage_.driver()};
  int64_t read_until_ = 0;
  int64_t sieved_until_ = 0;
  bool is_cold_ = false;
};

}  // namespace typeflat::detail
