#include "experience.hpp"

namespace typeflat::detail {

Experience& Experience::of_this_thread() {
  static thread_local Experience experience;
  return experience;
}

Method Experience::pick(Flow flow, const Estimates& estimates) {
  Estimates expected = estimates;
  for (std::size_t method = 0; method < methods; ++method)
    expected.nanoseconds[method] *= records_[flow][method].ratio();
  expected.nanoseconds[estimates.cheapest()] *= thresholds::favour_for_estimate;
  const Method best = expected.cheapest();
  const Estimates others = expected.without(best);
  const Method rival = others.cheapest();
  const double loss =
      std::max(others[rival] - expected[best], thresholds::least_cost_of_trial * expected[best]);
  const bool is_trial = loss <= allowance_[flow];
  otherwise_ = is_trial ? std::optional(estimates[best] * records_[flow][best].ratio()) : std::nullopt;
  return is_trial ? rival : best;
}

void Experience::note(Flow flow, Method method, double estimate, double nanoseconds) {
  Record& record = records_[flow][method];
  const double ratio = nanoseconds / estimate;
  record.ratios = {otherwise_ ? ratio : record.ratios[1], ratio};
  double& allowance = allowance_[flow];
  if (otherwise_) {
    allowance =
        std::clamp(allowance - (nanoseconds - *otherwise_), -thresholds::dearest_trial * *otherwise_, 0.0);
  } else {
    allowance = std::min(allowance + (thresholds::part_spent_on_trials * nanoseconds),
                         thresholds::dearest_trial * nanoseconds);
  }
}

}  // namespace typeflat::detail
