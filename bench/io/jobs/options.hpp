#pragma once

#include <optional>

#include "catalogue.hpp"
#include "methods.hpp"

namespace typeflat::bench::jobs {

struct Options {
  std::string folder;
  std::string json;
  std::string label;
  std::string hints;
  int64_t seed = 0;
  int repeats = 0;
  double seconds = 0;  ///< After which a job is no longer repeated.
  bool syncs = false;
  bool is_uncached = false;
  bool is_existing = false;
  std::vector<Job> jobs;
  std::vector<Method> methods;
};

/// Nothing if the user asks for help. Throws `std::invalid_argument` at a mistake.
std::optional<Options> parse_options(int argc, char** argv);

std::string help();

}  // namespace typeflat::bench::jobs
