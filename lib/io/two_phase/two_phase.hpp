#pragma once

#include "aggregator.hpp"
#include "courier.hpp"

namespace typeflat::detail {

/// Moves data between ranks and the file in the rounds of a Schedule, on two levels. Ranks copy to and from
/// shared memory of their node, and only couriers and aggregators exchange data between nodes.
class TwoPhase {
 public:
  struct Readiness {
    All fits;
    All has_room;
    auto fields() { return std::tie(fits, has_room); }
  };

  /// Lays out a call and allocates for it. Later errors will be left in the party's failure, and the exchange
  /// go on.
  TwoPhase(Party party, const Manners& manners, bool shares_windows, const Handover* handover);

  [[nodiscard]] Readiness readiness() const;
  [[nodiscard]] bool is_aggregator() const { return aggregator_.has_value(); }
  /// Once every rank is ready.
  void run();

  [[nodiscard]] int64_t moved() const { return party_.client.moved(); }
  /// The bytes of the file that this rank has written in pieces without a gap.
  [[nodiscard]] int64_t covered() const { return aggregator_ ? aggregator_->covered() : 0; }

 private:
  Party party_;
  bool has_gaps_;
  std::optional<Courier> courier_;
  std::optional<Aggregator> aggregator_;
};

}  // namespace typeflat::detail
