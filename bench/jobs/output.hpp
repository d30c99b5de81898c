#pragma once

#include <ostream>

#include "race.hpp"

namespace typeflat::bench::jobs {

void print_tables(std::ostream& out, const Options& options, const Place& place,
                  const std::vector<Result>& results);
void print_json(std::ostream& out, const Options& options, const Place& place,
                const std::vector<Result>& results);

}  // namespace typeflat::bench::jobs
