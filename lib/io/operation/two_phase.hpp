#pragma once

#include "memory/request.hpp"
#include "window_reader.hpp"
#include "window_writer.hpp"

namespace typeflat::detail {

/// Moves data between ranks and aggregators in the rounds of a Schedule. Ranks skip the rounds in which they
/// have no part, and start each round before finishing the last, so that its messages travel during the I/O.
class TwoPhase {
 public:
  /// Lays out a call and allocates for it. File errors will be left in `failure`, and the exchange go on.
  TwoPhase(Channel& channel, Flow flow, Request& request, Schedule schedule, const ExchangePlan& plan,
           const Manners& manners, IoReport& report, Failure& failure);

  /// False if so many ranks want the same bytes that a round would not fit in a few windows.
  [[nodiscard]] bool fits() const { return fits_; }
  /// Runs one round, once every rank is ready. Returns false when all are done.
  bool advance();

  [[nodiscard]] int64_t moved() const { return moved_; }
  /// Whether this rank's writes have left no gap in its domain, not even between two windows.
  [[nodiscard]] bool has_filled_domain() const;

 private:
  /// What is left to move between this rank and `rank`, in one domain.
  struct Stream {
    int rank;
    int64_t domain;
    Stretch rest;
    int64_t round = 0;
  };
  /// The messages of one side in one round.
  struct Batch {
    std::vector<Share> shares;
    std::vector<MPI_Request> requests;  ///< One for each share; null for this rank's own.
    SpareBuffer buffer;
  };
  struct Sizes {
    int64_t largest_round = 0;
    int64_t largest_share = 0;
  };
  struct Round {
    Batch served;  ///< As an aggregator.
    Batch own;     ///< As a client.
  };

  [[nodiscard]] Stream stream_in(int64_t domain, int rank, const Stretch& stretch) const;
  void find_round(Stream& stream) const;
  Stretch take(Stream& stream) const;
  static int64_t next_round(const std::vector<Stream>& streams);
  [[nodiscard]] Sizes measure(std::vector<Stream> streams) const;

  MPI_Request post(const Share& share, int rank, bool sends);
  /// Shortens each received share to what came. Returns whether all are whole.
  bool wait(Batch& batch, bool receives);
  /// Copies between `packed` and the caller's memory at `position`, unless it is used in place.
  void copy(std::byte* packed, int64_t position, int64_t size);
  void start_serving(Batch& batch, int64_t round);
  void finish_serving(Batch& batch);
  void start_own(Batch& batch, int64_t round);
  void finish_own(Batch& batch);

  const Group& group_;
  Flow flow_;
  Request& request_;
  Schedule schedule_;
  WindowReader reader_;
  WindowWriter writer_;
  IoReport& report_;
  Failure& failure_;
  bool is_known_dense_;
  bool overlaps_rounds_ = true;
  bool fits_ = true;
  std::byte* in_place_ = nullptr;

  std::vector<Stream> sources_;
  std::vector<Stream> targets_;
  int64_t own_shift_ = 0;  ///< From positions in this rank's own source to positions in its memory.
  int64_t moved_ = 0;
  int64_t covered_ = 0;
  std::array<Round, 2> rounds_;
  std::size_t turn_ = 0;
  std::vector<MPI_Status> statuses_;
  std::vector<int> ranks_;
};

}  // namespace typeflat::detail
