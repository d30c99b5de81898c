#pragma once

#include "step.hpp"

namespace typeflat::detail {

/// Into the first-level cache if `Near`, and else into the second.
template <bool Near>
[[gnu::always_inline]] inline void prefetch_line(const std::byte* address) {
  __builtin_prefetch(address, 0, Near ? 3 : 2);
}

template <bool Near>
[[gnu::always_inline]] inline void prefetch(const std::byte* start, int64_t length) {
  for (int64_t done = 0; done < length - 1; done += line_size) prefetch_line<Near>(start + done);
  prefetch_line<Near>(start + length - 1);
  asm volatile("");  // GCC drops calls to a function that only prefetches.
}

}  // namespace typeflat::detail
