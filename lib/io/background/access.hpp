#pragma once

#include "choose/overview.hpp"
#include "memory/request.hpp"
#include "prefetch.hpp"

namespace typeflat::detail {

/// A SortedRequest with all that it needs in order to outlive its call, and to be merged with others.
struct Access {
  SortedRequest request;
  std::vector<Mapping> mappings;  ///< Empty if it cannot be merged.
  int64_t callers_bytes = 0;      ///< If all is moved.
  std::shared_ptr<const void> kept;
  std::shared_ptr<Prefetch> prefetch{};

  /// For a write: positions [begin, end) of the request, in a buffer of its own.
  [[nodiscard]] Access copy(int64_t begin, int64_t end);
};

/// One request for all of `parts`, which must outlive it. Nothing if a write overlaps another.
std::optional<Access> merge(Flow flow, std::span<Access* const> parts);

}  // namespace typeflat::detail
