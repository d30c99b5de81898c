#include "experience.hpp"

namespace typeflat::detail {

Method Experience::pick(Flow flow, const Estimates& estimates) {
  Estimates expected = estimates;
  for (std::size_t method = 0; method < methods; ++method)
    expected.nanoseconds[method] *= records_[flow][method].ratio();
  const Method best = expected.cheapest();
  const Estimates others = expected.without(best);
  const Method rival = others.cheapest();
  const double loss =
      std::max(others[rival] - expected[best], thresholds::least_cost_of_trial * expected[best]);
  if (loss > allowance_[flow]) return best;
  allowance_[flow] = 0;
  return rival;
}

void Experience::note(Flow flow, Method method, double estimate, double nanoseconds) {
  Record& record = records_[flow][method];
  record.ratios = {record.ratios[1], nanoseconds / estimate};
  allowance_[flow] = std::min(allowance_[flow] + (thresholds::part_spent_on_trials * nanoseconds),
                              thresholds::dearest_trial * nanoseconds);
}

}  // namespace typeflat::detail
