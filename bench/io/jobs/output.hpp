#pragma once

#include <ostream>

#include "race.hpp"

namespace typeflat::bench::jobs {

using Seconds = std::vector<double> Score::*;

/// How many times as fast the drop-in is as the host at its best.
std::optional<double> gain(const Result& result, Seconds seconds);
/// A line for somebody who waits.
std::string outcome_of(const Result& result);

void print_tables(std::ostream& out, const Options& options, const Place& place,
                  const std::vector<Result>& results);
void print_json(std::ostream& out, const Options& options, const Place& place,
                const std::vector<Result>& results);

}  // namespace typeflat::bench::jobs
