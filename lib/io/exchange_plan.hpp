#pragma once

#include "hints.hpp"
#include "pattern.hpp"
#include "typeflat/io_report.hpp"

namespace typeflat::detail {

/// How the bytes of one collective call are dealt to aggregators: one contiguous, aligned domain each.
class Domains {
 public:
  /// For a call that touches file offsets [lower, upper).
  Domains(const Settings& settings, int64_t lower, int64_t upper);

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] int64_t lower() const { return lower_; }
  /// Where domain `index` starts; for `count()`, where the last one ends.
  [[nodiscard]] int64_t start(int64_t index) const;
  /// What domain `index` may hold when the same call is made at any other offset.
  [[nodiscard]] std::pair<int64_t, int64_t> reach(int64_t index) const;
  /// The first domain whose reach includes `offset`.
  [[nodiscard]] int64_t first_reaching(int64_t offset) const { return (offset - lower_) / size_; }

 private:
  int64_t lower_;
  int64_t upper_;
  int64_t alignment_;
  int64_t count_;
  int64_t size_;
};

/// Who sends what to whom. It serves every call whose requests are these, all moved by one distance.
struct ExchangePlan {
  struct Target {
    int rank;
    int64_t domain;
  };
  struct Source {
    int rank;
    int64_t offset;  ///< From the call's lowest.
    std::shared_ptr<const Pattern> pattern;
  };

  std::shared_ptr<const Pattern> request;  ///< Null if this rank has none.
  int64_t origin = 0;                      ///< Where the request started when the plan was made.
  std::vector<Target> targets;             ///< The domains that this rank's request reaches.
  int64_t own_domain = -1;
  std::vector<Source> sources;  ///< What each rank has in this one's domain, by rank.
  bool is_dense = false;        ///< Whether a write has shown that the requests leave no gap.
};

/// Collective: sends each aggregator the part of `request` that it needs. What goes wrong is left in
/// `failure`.
ExchangePlan plan_exchange(const Group& group, const Settings& settings, const Domains& domains,
                           const std::shared_ptr<const Pattern>& request, int64_t origin, IoReport& report,
                           Failure& failure);

}  // namespace typeflat::detail
