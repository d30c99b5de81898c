#pragma once

#include "plan.hpp"

// Plans the steps whose kernels read tables.
namespace typeflat::detail {

/// The size of the words whose bytes are reversed in `element`; 1 if none are.
int swap_width(Element element, Swap swap);

/// Whether every offset of `node` fits a table of 32-bit offsets.
bool fits_table(const Node& node);

/// A step whose units are the entries of `list`, without kernels.
template <class Family>
Family& add_list_step(Plan& plan, const NodePtr& list) {
  auto& step = plan.steps.add<Family>();
  step.list = list;
  step.units = list->count;
  step.unit_size = list->child ? list->child->size : 0;
  step.size = list->size;
  step.ends = list->ends.data();
  step.swap = swap_width(list->element, plan.swap);
  return step;
}

/// Fills the table with the offsets of the entries of `step.list`.
void tabulate_entries(TableStep& step);

/// The best step for a list of runs.
const Step& plan_run_list(Plan& plan, const NodePtr& node);

/// A step with kernels for each direction in which shuffles beat plain moves on `loop`; null if there is
/// none.
ShuffleStep* plan_shuffle(Plan& plan, const LoopStep& loop);

}  // namespace typeflat::detail
