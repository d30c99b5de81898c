#pragma once

#include "access.hpp"
#include "independent.hpp"
#include "two_phase.hpp"

namespace typeflat::detail {

/// Chooses between the direct and the two-phase path, and keeps what a repeated call can use again.
class Transfers {
 public:
  using Prepare = std::function<Access()>;

  Transfers(const Group& group, Storage& storage, const Settings& settings)
      : group_(group),
        storage_(storage),
        settings_(settings),
        windows_(storage, settings, report_),
        independent_(windows_, settings, report_),
        two_phase_(group, windows_, settings, report_) {}

  [[nodiscard]] const IoReport& report() const { return report_; }

  /// Pack is towards the file. Both return the caller's bytes that were moved.
  int64_t alone(Direction direction, const Access& access);
  int64_t together(Direction direction, const Prepare& prepare);

  int64_t alone(Direction direction, const Stretch& request, const TypedBuffer& memory);

  /// For when the settings have changed.
  void forget_plan() { plan_.reset(); }

 private:
  struct Overview;

  Stretch request_for(const Placed& file);
  Overview survey(Direction direction, const Stretch& request, const Failure& failure);
  [[nodiscard]] bool are_disjoint(const Stretch& request);
  /// Returns nothing, on every rank, if the call must go the direct way after all.
  std::optional<int64_t> exchange(Direction direction, const Overview& overview, const Stretch& request,
                                  const TypedBuffer& memory, bool& is_dense, Failure& failure);
  Tally agree(const Failure& failure, const Tally& tally);

  const Group& group_;
  Storage& storage_;
  const Settings& settings_;
  IoReport report_;
  Windows windows_;
  Independent independent_;
  TwoPhase two_phase_;
  std::shared_ptr<const Pattern> pattern_;
  std::optional<ExchangePlan> plan_;
};

}  // namespace typeflat::detail
