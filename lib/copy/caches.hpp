#pragma once

#include <cstdint>

namespace typeflat::detail {

/// The bytes of cache that one core can count on.
struct Caches {
  std::int64_t second_level;
  std::int64_t last_level;
};

const Caches& caches();

}  // namespace typeflat::detail
