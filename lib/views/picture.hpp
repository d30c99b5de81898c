#pragma once

#include <string>
#include <vector>

#include "check.hpp"

namespace typeflat::detail {

/// One row of the picture: how much of each cell it fills, from 0 to 1.
struct Lane {
  enum Kind : std::uint8_t { Owner, Overlap, Hole };
  std::string name;
  Kind kind = Owner;
  std::vector<double> shares{};
};

/// Equal cells from file offset `lower` on.
struct Panel {
  std::string title;
  int64_t lower = 0;
  int64_t upper = 0;
  int64_t cell = 1;
  std::vector<Lane> lanes{};
};

std::string draw(const std::vector<Panel>& panels);

}  // namespace typeflat::detail
