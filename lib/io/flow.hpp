#pragma once

#include "step.hpp"

namespace typeflat::detail {

enum Flow : std::uint8_t { Read, Write };

/// What the copy engine does to the caller's memory.
constexpr Direction copy_direction(Flow flow) { return flow == Write ? Pack : Unpack; }

/// File offsets [lower, upper).
struct Range {
  int64_t lower = 0;
  int64_t upper = 0;

  [[nodiscard]] int64_t size() const { return upper - lower; }
};

}  // namespace typeflat::detail
