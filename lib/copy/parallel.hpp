#pragma once

#include <algorithm>

#include "check.hpp"
#include "typeflat/pack.hpp"

namespace typeflat::detail {

inline int share_count(Threads threads, int64_t size) {
  constexpr int64_t least_share = int64_t{256} << 10;
  if (threads.count < 1) fail(ErrorClass::Arg, "threads.count is not positive: ", threads.count);
  return static_cast<int>(std::clamp<int64_t>(size / least_share, 1, threads.count));
}

/// Calls `work(begin, end, index)` on one share of [0, size) in each thread. `work` must not throw.
template <class Work>
void in_parallel(Threads threads, int64_t size, Work work) {
  const int shares = share_count(threads, size);
  if (shares == 1) return work(0, size, 0);
  const int64_t share = size / shares / 4096 * 4096;
#pragma omp parallel for num_threads(shares)
  for (int i = 0; i < shares; ++i) work(i * share, i + 1 == shares ? size : (i + 1) * share, i);
}

}  // namespace typeflat::detail
