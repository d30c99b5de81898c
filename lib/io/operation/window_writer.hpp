#pragma once

#include "channel.hpp"
#include "coverage.hpp"
#include "spare_buffers.hpp"

namespace typeflat::detail {

/// How one call's writes keep clear of other writers.
struct Manners {
  /// If so, every window is written under a lock, also one that happens to have no gap.
  bool has_gaps = false;
  Announce announce = Announce::AtOnce;
  int64_t widest_sieve = 0;
  /// What exact writes lock, once for all windows. Only for a rank that waits for no other meanwhile.
  std::optional<Range> locked_at_once{};
};

/// Writes a window's worth of shares in the cheapest way that is safe.
class WindowWriter {
 public:
  WindowWriter(Channel& channel, const Manners& manners, IoReport& report)
      : storage_(channel.storage),
        locks_(channel.locks),
        settings_(channel.settings),
        manners_(manners),
        report_(report) {}

  /// Where shares overlap, the later one wins. Returns the bytes that they cover if they leave no gap, or
  /// else 0.
  int64_t write(std::span<const Share> shares, bool is_known_dense = false);
  /// After the last write.
  void finish() { exact_.release(); }

 private:
  /// Runs `store`, which stores to no byte outside the request.
  template <class Store>
  void exactly(Range range, Store store);

  void scatter(std::span<const Share> shares, const Hull& hull);
  void write_range(Range range, const Hull& hull);
  void write_whole(std::span<const Share> shares, const Hull& hull);
  /// Returns whether the shares leave no gap.
  bool write_cluster(std::span<const Share> shares, const Hull& hull);
  bool rewrite(std::span<const Share> shares, const Hull& hull, double nanoseconds_saved);
  void write_by_run(std::span<const Share> shares, const Hull& hull);

  Storage& storage_;
  Locks& locks_;
  const Settings& settings_;
  Manners manners_;
  IoReport& report_;
  SpareBuffer window_;
  Locks::Hold exact_;
  Range locked_;  ///< What `exact_` covers when it is taken.
};

}  // namespace typeflat::detail
