#pragma once

#include "two_phase/two_phase.hpp"

namespace typeflat::detail {

enum class Scope : std::uint8_t { Alone, Together };

/// One read or write. Any number may be under way on a file, of which one may be collective.
class Operation {
 public:
  /// A `failure` of this rank, met while making the request, is thrown on every rank that takes part.
  Operation(Channel& channel, Flow flow, SortedRequest& request, Failure failure = {})
      : channel_(channel), flow_(flow), request_(request), failure_(std::move(failure)) {}
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  /// In place of what the settings allow.
  void limit_sieving(int64_t widest) { widest_sieve_ = widest; }

  /// For a two-phase read.
  void take_from(Prefetch* prefetch) { prefetch_ = prefetch; }

  void run(Scope scope);
  /// A collective call in two steps. After a survey that finds the direct route, ranks may go on as they
  /// like.
  Route survey();
  /// With a `handover`, aggregators may still be writing afterwards.
  void finish(Handover* handover = nullptr);

  /// Collective, in place of `finish` for a two-phase read: starts fetching up to `bytes` of this rank's
  /// domain.
  [[nodiscard]] std::shared_ptr<Prefetch> prefetch(int64_t bytes);

  [[nodiscard]] const Overview& overview() const { return overview_; }
  [[nodiscard]] const IoReport& report() const { return report_; }
  /// The bytes of the file that were moved, which external32 counts otherwise than the caller.
  [[nodiscard]] int64_t moved() const { return moved_; }

 private:
  void move_alone();
  void move_apart();
  void gather();
  /// Returns false if the ranks must move their own after all.
  bool exchange(Handover* handover);
  TwoPhase::Readiness set_up(std::optional<TwoPhase>& two_phase, const Settings& settings,
                             Handover* handover);

  void move_own(const Manners& manners);
  /// For a call in which ranks write each other's data.
  [[nodiscard]] Manners merged_manners() const;
  void prepare_to_exchange();
  template <class Tally>
  Tally agree(const Tally& tally);
  void agree();

  Channel& channel_;
  Flow flow_;
  SortedRequest& request_;
  Failure failure_;
  std::optional<int64_t> widest_sieve_;
  Prefetch* prefetch_ = nullptr;
  Route route_ = Route::Direct;
  IoReport report_;
  int64_t moved_ = 0;
  Overview overview_;
};

}  // namespace typeflat::detail
