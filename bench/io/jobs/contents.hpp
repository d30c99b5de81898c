#pragma once

#include "part.hpp"

// What files and memory must hold. Each byte follows from its place in the file, so no rank needs another's
// data.
namespace typeflat::bench::jobs {

/// A rank's memory for all files, before it writes or after it has read. Gaps are zero.
Bytes memory_of(const Part& part, const std::vector<Placement>& placements);

/// Makes file number `file` of a job as it is before an update: written in large blocks, clean and cached.
void make_existing(const std::string& path, int file, int64_t size);

struct Census {
  int64_t data = 0;   ///< Bytes that hold what a write to them would store.
  int64_t wrong = 0;  ///< Words with a byte that holds neither that, nor what it did before.
};

/// Counts within `regions`, whose offsets are multiples of 8.
Census take_census(const std::string& path, int file, const List& regions, bool existed);

}  // namespace typeflat::bench::jobs
