#pragma once

#include "counter.hpp"

namespace typeflat::detail {

/// A file's two pointers.
///
/// The shared one is a counter that only rises, plus a shift that collective calls set. They learn the count
/// from the reduction that they make anyway, as the highest that any rank has `counted`.
class Pointers {
 public:
  /// In bytes of the view.
  std::atomic<int64_t> individual = 0;

  /// Returns the counter before.
  std::unique_ptr<Counter> count_with(std::unique_ptr<Counter> counter) {
    return std::exchange(counter_, std::move(counter));
  }
  [[nodiscard]] bool lives_in_file() const { return counter_ && counter_->lives_in_file(); }

  /// Returns the shared pointer before, in etypes.
  int64_t advance_shared(int64_t etypes) {
    const int64_t before = counter_->advance(etypes);
    for (int64_t seen = counted_;
         seen < before + etypes && !counted_.compare_exchange_weak(seen, before + etypes);) {
    }
    return add(before, shift_);
  }

  [[nodiscard]] Highest counted() const { return {counted_}; }
  [[nodiscard]] int64_t shared(Highest counted_by_all) const { return counted_by_all.value + shift_; }
  void set_shared(Highest counted_by_all, int64_t etypes) {
    shift_ = etypes - counted_by_all.value;
    if (counter_) counter_->learn(counted_by_all.value);
  }

 private:
  std::unique_ptr<Counter> counter_;
  std::atomic<int64_t> counted_ = 0;
  int64_t shift_ = 0;
};

}  // namespace typeflat::detail
