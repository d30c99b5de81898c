#pragma once

#include "schedule.hpp"

namespace typeflat::detail {

/// What is left of one pattern in one domain.
class Stream {
 public:
  Stream(const Schedule& schedule, int64_t domain, const Stretch& stretch)
      : schedule_(&schedule), domain_(domain), rest_(stretch) {
    find_piece();
  }

  [[nodiscard]] int64_t domain() const { return domain_; }
  /// That of its next byte, or `no_round`.
  [[nodiscard]] int64_t round() const { return piece_.round; }
  [[nodiscard]] int64_t end_of_piece() const { return piece_.range.upper; }
  /// Removes and returns what it has in that byte's piece, or `most` bytes of that.
  Stretch take(int64_t most = INT64_MAX);

 private:
  void find_piece();

  const Schedule* schedule_;
  int64_t domain_;
  Stretch rest_;
  Schedule::Piece piece_;
};

int64_t next_round(std::span<const Stream> streams);

/// An aggregator's rounds, and the most that one of them has.
struct Workload {
  int64_t rounds = 0;
  int64_t bytes = 1;
  int64_t portions = 1;  ///< Each is what one stream has in one piece.

  static Workload of(std::vector<Stream> streams);
};

/// Cuts a node's data for other nodes into messages, round by round.
class Parcels {
 public:
  struct Part {
    std::size_t stream;
    Stretch stretch;
  };

  /// The streams of each domain follow each other.
  Parcels(const Schedule& schedule, std::vector<Stream> streams);

  /// These describe the next message. Its size is 0 after the last.
  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] int64_t domain() const { return streams_[parts_.front().stream].domain(); }
  [[nodiscard]] std::span<const Part> parts() const { return parts_; }
  [[nodiscard]] int64_t most_parts() const { return static_cast<int64_t>(parts_.capacity()); }
  /// Allocates nothing.
  void pop();

 private:
  std::vector<Stream> streams_;
  int64_t message_size_;
  int64_t round_;
  std::size_t next_ = 0;
  std::vector<Part> parts_;
  int64_t size_ = 0;
};

}  // namespace typeflat::detail
