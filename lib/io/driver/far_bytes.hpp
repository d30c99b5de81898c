#pragma once

#include "flow.hpp"

// Ranks and jobs leave each other signs as locks on bytes far beyond any data. These need no other file, and
// go with the process. Every release must keep to this layout, since jobs of different ones share files.
namespace typeflat::detail::far_bytes {

inline constexpr int64_t zone_size = int64_t{1} << 42;

/// Locks on data end here.
inline constexpr Range data{0, int64_t{1} << 62};
/// A writer that takes no range locks holds one of these.
inline constexpr Range announcements{data.upper, data.upper + zone_size};
/// A shared file pointer may live in each of this many zones.
inline constexpr int64_t pointer_zones = (data.upper / zone_size) - 2;

constexpr Range pointer_zone(int64_t index) {
  const int64_t lower = announcements.upper + (index * zone_size);
  return {lower, lower + zone_size};
}

/// Aggregators that write in the background hold bytes of this.
inline constexpr Range marks{pointer_zone(pointer_zones - 1).upper, INT64_MAX};

}  // namespace typeflat::detail::far_bytes
