#pragma once

#include "part.hpp"

namespace typeflat::bench::jobs {

struct Job {
  std::string table;
  std::string name;
  std::string summary;
  /// The part of any rank, with new types that `host` owns.
  std::function<Part(HostTypes& host, int rank)> part;
};

/// All jobs, with sizes and strides drawn from `seed`.
std::vector<Job> catalogue(int64_t seed);

/// `total` bytes in one block a rank, in each of `files` files.
Job contiguous_job(int64_t total, int files = 1);

}  // namespace typeflat::bench::jobs
