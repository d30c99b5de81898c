#include "ledger.hpp"

#include <map>
#include <set>

namespace typeflat::bench::scale {

Ledger::Ledger(const detail::Settings& settings)
    : stripe_(settings.stripe), targets_(as_size(std::max<int64_t>(settings.targets, 1))) {}

void Ledger::write(detail::Range range, detail::Schedule::Place writer, int64_t round) {
  ++calls_;
  for (int64_t stripe = range.lower / stripe_; stripe <= (range.upper - 1) / stripe_; ++stripe)
    targets_[as_size(stripe) % targets_.size()].push_back({stripe, round, writer});
}

FileUse Ledger::total() {
  FileUse use{.calls = calls_};
  std::map<int, int64_t> targets_of;
  for (std::vector<Visit>& visits : targets_) {
    const auto changes_in_order_of = [&](int64_t Visit::* key) {
      std::ranges::stable_sort(visits, {}, key);
      int64_t changes = 0;
      for (std::size_t i = 1; i < visits.size(); ++i)
        changes += visits[i].writer.node != visits[i - 1].writer.node ? 1 : 0;
      return changes;
    };
    use.least_lock_changes += changes_in_order_of(&Visit::stripe);
    std::set<int> writers;
    std::set<int64_t> shared;
    for (const Visit* before = visits.data(); const Visit& visit : visits) {
      writers.insert(visit.writer.rank);
      if (visit.stripe == before->stripe && visit.writer.rank != before->writer.rank)
        shared.insert(visit.stripe);
      before = &visit;
    }
    use.shared_stripes += std::ssize(shared);
    for (const int writer : writers) use.most_targets = std::max(use.most_targets, ++targets_of[writer]);
    use.most_lock_changes += changes_in_order_of(&Visit::round);
  }
  return use;
}

}  // namespace typeflat::bench::scale
