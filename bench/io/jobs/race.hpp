#pragma once

#include "trial.hpp"

namespace typeflat::bench::jobs {

/// How one method did on one job.
struct Score {
  const Method* method;
  std::vector<double> write_seconds;
  std::vector<double> read_seconds;
  double added_memory;
  bool is_right;
};

struct Result {
  const Job* job;
  Facts facts;
  std::vector<Score> scores;
};

/// Collective: lets each method load its libraries, so that no job is charged for them.
void warm_up(const Options& options, ScratchFolder& folder);

/// Collective: runs the methods that suit `job` in turn, round after round.
Result race(const Job& job, const Options& options, const Place& place, ScratchFolder& folder);

}  // namespace typeflat::bench::jobs
