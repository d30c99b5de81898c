#pragma once

#include "choose/settings.hpp"
#include "flow.hpp"

namespace typeflat::detail {

/// Who aggregates which bytes of one collective call in which round: each aggregator has one contiguous,
/// aligned domain, and serves the next window of it in each round, or the next few if they hold little.
/// It depends on nothing but its arguments.
class Schedule {
 public:
  /// For a call whose requests lie within `hull`, and hold `bytes`.
  Schedule(const Settings& settings, Range hull, int64_t bytes);

  [[nodiscard]] int64_t lower() const { return hull_.lower; }
  [[nodiscard]] int64_t domains() const { return std::ssize(aggregators_); }
  [[nodiscard]] int aggregator_of(int64_t domain) const { return aggregators_[as_size(domain)]; }
  [[nodiscard]] std::optional<int64_t> domain_of(int rank) const;

  [[nodiscard]] Range domain(int64_t index) const { return {start(index), start(index + 1)}; }
  /// What domain `index` may hold when the same call is made at any other offset.
  [[nodiscard]] Range reach(int64_t index) const;
  /// The first domain whose reach includes `offset`.
  [[nodiscard]] int64_t first_reaching(int64_t offset) const { return (offset - hull_.lower) / size_; }

  [[nodiscard]] int64_t round_of(int64_t domain, int64_t offset) const {
    return (offset - start(domain)) / round_size_;
  }
  [[nodiscard]] int64_t round_size() const { return round_size_; }
  /// The offset below which a domain has been served after `round`.
  [[nodiscard]] int64_t end_of_round(int64_t domain, int64_t round) const;

 private:
  [[nodiscard]] int64_t start(int64_t index) const;

  Range hull_;
  int64_t round_size_;
  int64_t alignment_;
  int64_t size_;
  std::vector<int> aggregators_;
};

}  // namespace typeflat::detail
