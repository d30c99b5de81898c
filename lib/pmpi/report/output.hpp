#pragma once

#include "advice.hpp"

namespace typeflat::pmpi {

struct Report {
  int rank;  ///< That makes it, in the world.
  int world_size;
  Accounts accounts;
  std::vector<Advice> advice;
};

std::string as_text(const Report& report);
std::string as_json(const Report& report);

/// With commas between thousands.
std::string grouped(int64_t count);
/// As a JSON string, so that no name can pass for a line of the report or steer a terminal.
std::string in_quotes(const std::string& text);

}  // namespace typeflat::pmpi
