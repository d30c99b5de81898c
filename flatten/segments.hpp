#pragma once

#include <array>
#include <span>

#include "node.hpp"
#include "typeflat/segment.hpp"

namespace typeflat::detail {

/// Fills `out` with the merged segments of `node` at `origin` from `position` on, and advances `position`.
std::size_t next_segments(const Node& node, int64_t origin, int64_t& position, std::span<Segment> out);

inline constexpr std::size_t segments_in_batch = 256;

/// Calls `visit(segments)` on successive batches of the segments at positions [begin, end).
template <class Visit>
void for_each_batch(const Placed& pattern, int64_t begin, int64_t end, Visit visit) {
  std::array<Segment, segments_in_batch> batch;
  // A short range of a long pattern must not pay for a whole batch.
  for (std::size_t room = 8; begin < end; room = batch.size()) {
    const int64_t start = begin;
    std::size_t filled = next_segments(*pattern.node, pattern.offset, begin, {batch.data(), room});
    if (begin > end) {
      int64_t left = end - start;
      for (filled = 0; left > batch[filled].length; ++filled) left -= batch[filled].length;
      batch[filled++].length = left;
    }
    visit(std::span<const Segment>(batch.data(), filled));
  }
}

}  // namespace typeflat::detail
