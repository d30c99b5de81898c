#include "strides.hpp"

#include <optional>

namespace typeflat::detail {
namespace {

class Search {
 public:
  explicit Search(const Node& list) : list_(list), offsets_(list.offsets.data()), count_(list.count) {}

  /// One period that explains the whole list, except perhaps its first and last entries: those differ when
  /// a pattern is cut short, or when each period touches the next.
  [[nodiscard]] std::optional<Loop> whole_period() const {
    const int64_t anchor = count_ > 2 ? 1 : 0;
    int64_t witness = anchor;  // An entry that refuted one period tends to refute the next at once.
    int64_t budget = 4 * count_;
    for (int64_t period = 1; period <= count_ / 2 && budget > 0; ++period) {
      period = next_candidate(anchor, period);
      if (period > count_ / 2) break;
      const int64_t stride = distance(anchor, period);
      const int64_t late = std::max(anchor, count_ - 2 - period);
      const int64_t probe = witness < late ? witness : (anchor + late) / 2;
      if (((distance(late, period) ^ stride) | (distance(probe, period) ^ stride)) != 0) continue;
      const int64_t mismatch = first_mismatch(anchor, period, stride);
      if (mismatch + period >= count_ - 1) {
        const int64_t first = recurs(0, period, stride) ? 0 : 1;
        const int64_t times = (mismatch + period - first) / period;
        if (times * period == count_ || (times >= 2 && count_ >= shortest_uneven_list)) {
          return Loop{first, period, times, stride};
        }
      }
      budget -= mismatch;
      witness = std::min(mismatch + period, count_ - 1);
      // By the theorem of Fine and Wilf, no period within the part that matched can do better.
      period = std::max(period, mismatch - anchor - 2);
    }
    return std::nullopt;
  }

  /// Long stretches of one stride each, if they make up most of the list.
  [[nodiscard]] std::vector<Loop> stretches() const {
    std::vector<Loop> loops;
    int64_t covered = 0;
    int64_t taken = 0;
    for (int64_t probe = 0; probe + 1 < count_; probe += shortest_stretch / 2) {
      const int64_t passed_over = probe - shortest_stretch - covered;
      if (passed_over > count_ / 4) return {};
      const int64_t stride = distance(probe, 1);
      const int64_t last = first_mismatch(probe, 1, stride);
      int64_t first = probe;
      while (first > taken && recurs(first - 1, 1, stride)) --first;
      if (last + 1 - first < shortest_stretch) continue;
      loops.push_back({first, 1, last + 1 - first, stride});
      covered += last + 1 - first;
      taken = last + 1;
      probe = last;
    }
    if (covered < count_ - (count_ / 4)) loops.clear();
    return loops;
  }

 private:
  static constexpr int64_t shortest_uneven_list = 8;
  static constexpr int64_t shortest_stretch = 64;

  /// Wraps instead of overflowing: a list that wide is refused when it is summarised.
  [[nodiscard]] int64_t distance(int64_t i, int64_t period) const {
    return static_cast<int64_t>(static_cast<std::uint64_t>(offsets_[i + period]) -
                                static_cast<std::uint64_t>(offsets_[i]));
  }

  /// The first period from `period` on that takes the anchor as far as the last entry that it must explain.
  /// An irregular list spends its time here.
  [[nodiscard]] int64_t next_candidate(int64_t anchor, int64_t period) const {
    const int64_t last = std::min(count_ / 2, count_ - 2 - anchor);
    while (period <= last && distance(anchor, period) != distance(count_ - 2 - period, period)) ++period;
    return period;
  }

  [[nodiscard]] bool recurs(int64_t i, int64_t period, int64_t stride) const {
    if (distance(i, period) != stride) return false;
    if (list_.kind == Kind::Runs) return list_.size_of(i) == list_.size_of(i + period);
    return list_.child_of(i) == list_.child_of(i + period);
  }

  [[nodiscard]] int64_t first_mismatch(int64_t i, int64_t period, int64_t stride) const {
    while (i + period < count_ && recurs(i, period, stride)) ++i;
    return i;
  }

  const Node& list_;
  const int64_t* offsets_;
  int64_t count_;
};

}  // namespace

std::vector<Loop> find_loops(const Node& list) {
  const Search search(list);
  if (const auto loop = search.whole_period()) return {*loop};
  return search.stretches();
}

}  // namespace typeflat::detail
