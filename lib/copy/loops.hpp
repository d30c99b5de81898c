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

/// Copies runs of `length` bytes under `loops`, which go from the innermost out, without planning.
void copy_loops(int64_t length, std::span<const SharedLoop> loops, const std::byte* from, std::byte* to);

}  // namespace typeflat::detail
