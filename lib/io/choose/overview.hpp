#pragma once

#include "memory/pattern.hpp"
#include "tally.hpp"
#include "typeflat/io_report.hpp"

namespace typeflat::detail {

/// The offsets that bound the ranks' requests, and whether those follow each other in the order of rank.
struct Extent {
  int64_t lower = INT64_MAX;
  int64_t upper = 0;
  bool rises = true;
  bool falls = true;

  void merge(const Extent& later) {
    rises = rises && later.rises && upper <= later.lower;
    falls = falls && later.falls && later.upper <= lower;
    lower = std::min(lower, later.lower);
    upper = std::max(upper, later.upper);
  }
};

/// All ranks' requests in one collective call, in a few figures.
struct Overview {
  Extent extent;
  Total bytes;
  Total runs;
  Total spans;
  Total holders;    ///< The ranks that have data.
  Any has_written;  ///< Since the last sync.
  auto fields() { return std::tie(extent, bytes, runs, spans, holders, has_written); }

  static Overview of(const Stretch& request) {
    if (request.empty()) return {};
    const Range hull = request.hull();
    const int64_t runs = hull.size() == request.size() ? 1 : request.runs();
    return {{hull.lower, hull.upper}, {request.size()}, {runs}, {hull.size()}, {1}, {}};
  }

  /// Of one rank's request.
  void describe(IoReport& report) const {
    report.runs = runs.value;
    report.offset = extent.upper - spans.value;
    report.span = spans.value;
  }

  [[nodiscard]] int64_t span() const { return extent.upper - extent.lower; }
  [[nodiscard]] bool are_apart() const { return extent.rises || extent.falls; }
  [[nodiscard]] bool has_gaps_in_a_request() const { return runs.value > holders.value; }
  /// Requests that overlap can still hide a gap.
  [[nodiscard]] bool seems_dense() const { return bytes.value >= span(); }
};

}  // namespace typeflat::detail
