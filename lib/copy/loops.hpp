#pragma once

#include <span>

#include "check.hpp"

namespace typeflat::detail {

/// A loop that steps through a source and a destination together.
struct SharedLoop {
  int64_t count;
  int64_t from_stride;
  int64_t to_stride;
};

/// Whether `count` runs of `length` are long, and together larger than the caches.
inline bool lie_beyond_caches(int64_t length, int64_t count) {
  return length >= 512 && length * count >= 16 << 20;
}

/// How far to prefetch ahead of such runs, which are `stride` apart.
inline int64_t prefetch_distance(int64_t length, int64_t stride) {
  constexpr int64_t ahead = 4096;
  return length >= 4 * ahead ? ahead : divide_up(ahead, length) * stride;
}

/// Copies runs of `length` bytes under `loops`, which go from the innermost out, without planning.
void copy_loops(int64_t length, std::span<const SharedLoop> loops, const std::byte* from, std::byte* to);

}  // namespace typeflat::detail
