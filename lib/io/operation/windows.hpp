#pragma once

#include "channel.hpp"
#include "coverage.hpp"
#include "read_ahead.hpp"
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

/// Moves a window's worth of shares between memory and the file, in the cheapest way that is safe.
class Windows {
 public:
  Windows(Channel& channel, const Manners& manners, IoReport& report)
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

  /// Shortens the shares that reach beyond the end of the file. A lone share's pattern will be read up to
  /// position `read_until`.
  void read(std::span<Share> shares, int64_t read_until = 0);

 private:
  /// Whether the runs are so far apart that they go one by one, however they cluster.
  [[nodiscard]] bool is_sparse(const Hull& hull) const;
  template <class Move>
  void move_cheaply(Flow flow, const Estimates& estimates, const Hull& hull, Move move);
  template <class Visit>
  void for_each_cluster(std::span<const Share> shares, const Hull& hull, Visit visit);
  /// Runs `store`, which stores to no byte outside the request.
  template <class Store>
  void exactly(Range range, Store store);

  void scatter(std::span<const Share> shares, const Hull& hull);
  void write_range(Range range, const Hull& hull);
  void write_whole(std::span<const Share> shares, const Hull& hull);
  /// Returns whether the shares leave no gap.
  bool write_cluster(std::span<const Share> shares, const Hull& hull);
  bool rewrite(std::span<const Share> shares, const Hull& hull, double nanoseconds_saved);
  /// Returns whether it could use `method`.
  bool write_exactly(Method method, std::span<const Share> shares, const Hull& hull);
  void write_by_run(std::span<const Share> shares, const Hull& hull);

  /// These return the offset at which the file was found to end, or `INT64_MAX`.
  int64_t read_cluster(std::span<const Share> shares, const Hull& hull);
  int64_t read_by_sieve(std::span<const Share> shares, const Hull& hull);
  /// Nothing if it met data that must come from a disk, and `stops_if_cold`.
  std::optional<int64_t> read_by_run(std::span<const Share> shares, bool stops_if_cold);

  Storage& storage_;
  Locks& locks_;
  const Settings& settings_;
  Manners manners_;
  IoReport& report_;
  SpareBuffer window_;
  Locks::Hold exact_;
  Range locked_;  ///< What `exact_` covers when it is taken.
  ReadAhead read_ahead_{storage_.driver()};
  int64_t read_until_ = 0;
  int64_t sieved_until_ = 0;
  bool is_cold_ = false;
};

}  // namespace typeflat::detail
