#pragma once

#include <deque>

#include "choose/choose.hpp"
#include "layout_data.hpp"

// Counts, in one process, what a collective write without gaps would do on any number of nodes.
namespace typeflat::bench::scale {

using detail::as_size;
using std::int64_t;

/// All ranks' requests.
class Job {
 public:
  explicit Job(std::span<const Layout> layouts) {
    for (const Layout& layout : layouts) {
      const detail::Placed& bytes = layout.data().bytes;
      requests_.push_back({&patterns_.emplace_back(bytes.node), bytes.offset, 0, bytes.size()});
      merge_into(overview_, detail::Overview::of(requests_.back()));
    }
  }

  [[nodiscard]] const detail::Stretch& request_of(int rank) const { return requests_[as_size(rank)]; }
  [[nodiscard]] const detail::Overview& overview() const { return overview_; }
  [[nodiscard]] detail::Range hull() const { return {overview_.extent.lower, overview_.extent.upper}; }

 private:
  std::deque<detail::Pattern> patterns_;
  std::vector<detail::Stretch> requests_;
  detail::Overview overview_;
};

/// Between nodes. Collective operations are left out.
struct Traffic {
  int64_t messages = 0;
  int64_t bytes = 0;

  void add(int64_t size, int64_t times = 1) {
    messages += times;
    bytes += size * times;
  }
};

struct FileUse {
  int64_t calls = 0;
  int64_t shared_stripes = 0;  ///< That several ranks write.
  int64_t most_targets = 0;    ///< Of one rank.
  /// How often the extent lock of a target passes to another node: if each is granted just what it will
  /// write, and if each is granted the target's whole object.
  int64_t least_lock_changes = 0;
  int64_t most_lock_changes = 0;
};

struct Counts {
  Traffic data;
  Traffic descriptions;
  FileUse file;
  int64_t aggregators = 0;
  int64_t opens = 0;
  /// The most of any node or rank, from the sizes of buffers and tables.
  int64_t node_memory = 0;
  int64_t planning_memory = 0;
  std::optional<double> planning_seconds;
};

/// Runs typeflat's own planning for every rank of a two-phase call.
Counts count_typeflat(const Job& job, const detail::Settings& settings);

/// Follows ROMIO with its default hints: its Lustre driver if there are targets, and else that for GPFS.
/// Messages are counted for `samples` ranks at most, and scaled up. Memory is a lower bound.
Counts count_romio(const Job& job, const detail::Settings& settings, int samples);

}  // namespace typeflat::bench::scale
