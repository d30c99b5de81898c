#pragma once

#include "two_phase.hpp"

namespace typeflat::detail {

enum class Scope : std::uint8_t { Alone, Together };

/// One read or write. It owns all that it uses but the Channel and the caller's buffers, so any number may be
/// under way on a file, of which one may be collective.
class Operation {
 public:
  /// A `failure` of this rank, met while making the request, is thrown on every rank of the `scope`.
  Operation(Channel& channel, Flow flow, Scope scope, Request request, Failure failure = {})
      : channel_(channel),
        flow_(flow),
        request_(std::move(request)),
        failure_(std::move(failure)),
        stage_(scope == Scope::Together ? Stage::Survey : Stage::Alone) {}
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  /// Takes one step, which may wait for other ranks. Returns whether the operation is done, or throws.
  bool progress();
  /// Returns the caller's bytes that were moved.
  int64_t wait() {
    while (!progress()) {
    }
    return report_.bytes;
  }
  [[nodiscard]] const IoReport& report() const { return report_; }
  /// The bytes of the file that were moved, which external32 counts otherwise than the caller.
  [[nodiscard]] int64_t moved() const { return moved_; }

 private:
  enum class Stage : std::uint8_t { Alone, Survey, Direct, Gather, Plan, Rounds, Done };

  /// Each returns the next stage.
  Stage move_alone();
  Stage survey();
  Stage move_apart();
  Stage gather();
  Stage plan();
  Stage exchange();

  void move_own(const Manners& manners);
  /// For a call in which ranks write each other's data.
  [[nodiscard]] Manners merged_manners() const;
  void prepare_to_exchange(const Manners& manners);
  template <class Tally>
  Tally agree(const Tally& tally);
  void agree();

  Channel& channel_;
  Flow flow_;
  Request request_;
  Failure failure_;
  Stage stage_;
  IoReport report_;
  int64_t moved_ = 0;
  Overview overview_;
  std::unique_ptr<TwoPhase> two_phase_;
};

}  // namespace typeflat::detail
