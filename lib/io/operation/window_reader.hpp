#pragma once

#include "channel.hpp"
#include "coverage.hpp"
#include "read_ahead.hpp"
#include "spare_buffers.hpp"

namespace typeflat::detail {

/// Reads a window's worth of shares in the cheapest way.
class WindowReader {
 public:
  WindowReader(Channel& channel, IoReport& report)
      : storage_(channel.storage), settings_(channel.settings), report_(report) {}

  /// Returns the offset at which the file was found to end, or `INT64_MAX`, and shortens the shares to that.
  /// A lone share's pattern will be read up to position `read_until`.
  int64_t read(std::span<Share> shares, int64_t read_until = 0);

 private:
  int64_t read_cluster(std::span<const Share> shares, const Hull& hull);
  int64_t read_by_sieve(std::span<const Share> shares, const Hull& hull);
  /// Nothing if it met data that must come from a disk, and `stops_if_cold`.
  std::optional<int64_t> read_by_run(std::span<const Share> shares, bool stops_if_cold);

  Storage& storage_;
  const Settings& settings_;
  IoReport& report_;
  SpareBuffer window_;
  ReadAhead read_ahead_{storage_.driver()};
  int64_t read_until_ = 0;
  int64_t sieved_until_ = 0;
  bool is_cold_ = false;
};

}  // namespace typeflat::detail
