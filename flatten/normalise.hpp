#pragma once

#include <vector>

#include "node.hpp"

// The only makers of nodes. Each returns the simplest form that it finds with the same typemap order.
namespace typeflat::detail {

/// Returns `count`, unless it is more than `Layout::max_list_size`.
int64_t checked_list_size(int64_t count);

/// Null if `size` is 0.
NodePtr make_run(int64_t size, Element element);
NodePtr make_repeat(int64_t count, int64_t stride, const NodePtr& child);
Placed make_indexed(Array<int64_t> offsets, const NodePtr& child);
Placed make_sequence(std::vector<Placed> entries, Typing typing);

/// Entries [first, last) of a list node.
Placed make_sublist(const Node& list, int64_t first, int64_t last, Typing typing);

/// A Runs node from non-empty runs of which none starts where the one before ends.
Placed make_merged_runs(Array<int64_t> offsets, Array<int64_t> ends, Element element);

/// The `count` runs that `run_at(i)` gives as `{offset, length}`, called once each and in order.
template <class RunAt>
Placed make_runs(int64_t count, RunAt run_at, Element element) {
  Array<int64_t> offsets(checked_list_size(count) + 1);
  Array<int64_t> ends(count);
  int64_t* const offset_out = offsets.data();
  int64_t* const end_out = ends.data();
  int64_t kept = 0;
  int64_t size = 0;
  int64_t last_end = 0;
  for (int64_t i = 0; i < count; ++i) {
    const auto [offset, length] = run_at(i);
    if (length == 0) continue;
    // Whether runs touch is unpredictable, so this merges without a branch.
    offset_out[kept] = offset;
    kept += static_cast<int64_t>(offset != last_end) | static_cast<int64_t>(size == 0);
    size = add(size, length);
    end_out[kept - 1] = size;
    last_end = add(offset, length);
  }
  offsets.truncate(kept);
  ends.truncate(kept);
  return make_merged_runs(std::move(offsets), std::move(ends), element);
}

}  // namespace typeflat::detail
