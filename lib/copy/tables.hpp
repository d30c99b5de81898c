#pragma once

#include "plan.hpp"

// Builds the tables that kernels read.
namespace typeflat::detail {

/// The size of the words whose bytes are reversed in `element`; 1 if none are.
int swap_width(Element element, Swap swap);

/// Whether every offset of `node` fits a table of 32-bit offsets.
bool fits_table(const Node& node);

/// Makes the entries of `step.list` the step's units, at 32-bit offsets.
void tabulate_entries(Step& step);

/// Gives `step` the best kernels for `step.list`, a list of runs.
void plan_run_list(Step& step);

/// Gives a loop of `step.units` periods shuffle kernels, in each direction where they beat plain moves.
void plan_shuffle(Step& step, Swap swap);

}  // namespace typeflat::detail
