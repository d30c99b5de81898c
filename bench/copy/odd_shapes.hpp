#pragma once

#include "shapes.hpp"

// Shapes that no kernel was written for, all drawn from a seed.
namespace typeflat::bench {

struct OddShape {
  Specimen specimen;  ///< Has hand loops only where a programmer would tile them.
  std::string description;
};

std::vector<std::string> odd_kinds();

/// A shape of about `size` packed bytes, or fewer if it is very sparse.
OddShape make_odd_shape(HostTypes& host, const std::string& kind, int64_t size, int64_t seed);

/// A number in [low, high] whose logarithm is uniform.
int64_t log_between(Random& random, int64_t low, int64_t high);

}  // namespace typeflat::bench
