#pragma once

#include "choose/overview.hpp"
#include "choose/settings.hpp"

namespace typeflat::detail {

inline constexpr int64_t no_round = INT64_MAX;

/// Who aggregates which bytes of one collective call in which round. It depends on nothing but its arguments.
///
/// The call's span is cut into aligned sections. A file that is striped over several targets is also cut into
/// lanes, each of the stripes on a few targets. An aggregator's domain is one lane of one section. It serves
/// that in pieces, each contiguous and at most a few windows long, and a few pieces make a round.
class Schedule {
 public:
  struct Piece {
    Range range;
    int64_t round = no_round;
  };
  struct Place {
    int rank;
    int node;
  };

  /// Domains go to the nodes in the order of `nodes`.
  Schedule(const Settings& settings, const Overview& overview, std::span<const int> nodes);

  [[nodiscard]] int64_t lower() const { return hull_.lower; }
  [[nodiscard]] int64_t domains() const { return std::ssize(aggregators_); }
  [[nodiscard]] Place aggregator_of(int64_t domain) const { return aggregators_[as_size(domain)]; }
  [[nodiscard]] std::optional<int64_t> domain_of(int rank) const;
  /// The rank of `node` that its data for `domain` goes to: the aggregator if that is there, or a courier.
  [[nodiscard]] int server_of(int64_t domain, int node) const;

  /// The first piece of `domain` from `offset` on, if there is one.
  [[nodiscard]] Piece piece_from(int64_t domain, int64_t offset) const;
  [[nodiscard]] bool has_lanes() const { return lanes_ > 1; }
  /// The part of the call's span that holds `domain`.
  [[nodiscard]] Range section_of(int64_t domain) const;
  /// What that may hold when the same call is made at another offset.
  [[nodiscard]] Range reach(int64_t domain) const;
  /// The numbers of the domains whose reach may overlap `range`.
  [[nodiscard]] Range domains_reaching(Range range) const;
  /// A call that is moved by a multiple of this gives each domain nothing from beyond its reach.
  [[nodiscard]] int64_t period() const { return has_lanes() ? cycle_ : 1; }

  [[nodiscard]] int64_t round_size() const { return piece_size_ * pieces_in_round_; }
  [[nodiscard]] int64_t most_pieces_in_round() const;
  /// For how many rounds of so many `bytes` an aggregator has buffers, beside its `window`.
  [[nodiscard]] int64_t rounds_at_once(int64_t bytes, int64_t window) const {
    return (2 * bytes) + window <= budget_ ? 2 : 1;
  }
  /// A node's data for one round of one domain travels in messages of this size, and a last one.
  [[nodiscard]] int64_t message_size() const { return message_size_; }

 private:
  /// Sets the size of a round, and returns the most aggregators that then fit in the nodes' memory.
  int64_t size_rounds(const Settings& settings, const Overview& overview);
  /// Returns the number of domains.
  int64_t cut(const Settings& settings, int64_t most_domains);
  void place_aggregators(int64_t count, std::span<const int> nodes);
  [[nodiscard]] int64_t start(int64_t section) const;

  std::shared_ptr<const Topology> topology_;
  Range hull_;
  int64_t piece_size_;
  int64_t pieces_in_round_ = 1;
  int64_t budget_;
  int64_t message_size_;

  int64_t sections_ = 1;
  int64_t section_size_ = 1;
  int64_t alignment_ = 1;
  int64_t lanes_ = 1;
  int64_t stripe_ = INT64_MAX;
  int64_t lane_width_ = INT64_MAX;
  int64_t cycle_ = INT64_MAX;  ///< After this many bytes, the lanes repeat.
  std::vector<Place> aggregators_;
};

}  // namespace typeflat::detail
