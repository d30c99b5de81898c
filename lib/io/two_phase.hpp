#pragma once

#include "buffer.hpp"
#include "exchange_plan.hpp"
#include "window.hpp"

namespace typeflat::detail {

/// Moves data between ranks and aggregators in rounds. In round k each aggregator serves the k-th window of
/// its domain. Ranks skip the rounds in which they have no part, and start each round before finishing the
/// last.
class TwoPhase {
 public:
  struct Result {
    int64_t bytes = 0;
    int64_t covered = 0;  ///< What this rank, as an aggregator, wrote in windows without gaps.
  };

  TwoPhase(const Group& group, Windows& windows, const Settings& settings, IoReport& report)
      : group_(group), windows_(windows), settings_(settings), report_(report) {}

  /// Lays out a call and allocates for it. Pack is towards the file. Returns false if so many ranks want the
  /// same bytes that a round would not fit in a few windows.
  bool prepare(Direction direction, const ExchangePlan& plan, const Domains& domains, const Stretch& request,
               const TypedBuffer& memory);
  /// Collective, once every rank has prepared. File errors are left in `failure`, and the exchange goes on.
  Result run(Gaps gaps, Failure& failure);

 private:
  /// What is left to move between this rank and `rank`, in the domain that starts at `start`.
  struct Stream {
    int rank;
    int64_t start;
    Stretch rest;
    int64_t round = 0;
  };
  /// The messages of one side in one round.
  struct Batch {
    std::vector<Share> shares;
    std::vector<int> ranks;
    std::vector<MPI_Request> requests;
    Array<std::byte> buffer;
  };
  struct Round {
    Batch served;  ///< As an aggregator.
    Batch own;     ///< As a client.
  };

  void advance(Stream& stream) const;
  Stretch take(Stream& stream) const;
  static int64_t next_round(const std::vector<Stream>& streams);
  [[nodiscard]] int64_t largest_round(std::vector<Stream> streams) const;

  void post(Batch& batch, const Share& share, int rank, bool sends);
  void wait(Batch& batch, MPI_Status* statuses = MPI_STATUSES_IGNORE);
  void copy(const Share& share);
  void start_serving(Batch& batch, int64_t round, Failure& failure);
  void start_own(Batch& batch, int64_t round);
  void finish_own(Batch& batch);
  [[nodiscard]] Share as_own(const Share& served) const;

  const Group& group_;
  Windows& windows_;
  const Settings& settings_;
  IoReport& report_;

  Direction direction_ = Pack;
  const TypedBuffer* memory_ = nullptr;
  std::vector<Stream> sources_;
  std::vector<Stream> targets_;
  int64_t own_shift_ = 0;  ///< From positions in this rank's own source to positions in its request.
  int64_t moved_ = 0;
  std::array<Round, 2> rounds_;
  std::vector<MPI_Status> statuses_;
};

}  // namespace typeflat::detail
