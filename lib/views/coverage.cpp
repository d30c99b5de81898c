#include "coverage.hpp"

#include <numeric>
#include <queue>

#include "seek.hpp"
#include "segments.hpp"

namespace typeflat::detail {

Coverage::Coverage(std::span<const Placed> patterns) : patterns_(patterns), near_(patterns.size()) {
  std::iota(near_.begin(), near_.end(), 0);
}

/// From the outermost loop around `offset` inwards, ending with the stretch over which nothing changes.
void Coverage::list_periods(const Placed& pattern, int64_t offset, std::vector<Period>& out) {
  int64_t position = position_at(pattern, offset);
  if (position == pattern.size()) return out.push_back({1, INT64_MAX});
  const int64_t next = offset_at(pattern, position);
  int64_t origin = pattern.offset;
  for (const Node* node = pattern.node.get(); next == offset || origin <= offset;) {
    if (node->is_run()) return out.push_back({1, origin + node->size});
    if (node->kind == Kind::Repeat) out.push_back({node->stride, origin + node->upper});
    const int64_t i = node->index_at(position);
    position -= node->position_of(i);
    origin += node->offset_of(i);
    if (!node->child_of(i) && next == offset) return out.push_back({1, origin + node->size_of(i)});
    if (!node->child_of(i)) break;
    node = node->child_of(i).get();
  }
  out.push_back({1, next});
}

std::optional<Coverage::Period> Coverage::joint_period(int64_t lower, int64_t upper) const {
  std::vector<Period> periods;
  std::vector<std::size_t> chosen;
  for (const std::size_t i : near_) {
    chosen.push_back(periods.size());
    list_periods(patterns_[i], lower, periods);
  }
  // The longest periods give way to those inside them, until the joint one fits twice.
  for (;;) {
    Period joint{1, upper};
    int64_t longest = 1;
    bool fits = true;
    for (const std::size_t i : chosen) {
      longest = std::max(longest, periods[i].period);
      joint.end = std::min(joint.end, periods[i].end);
      fits = fits && !__builtin_mul_overflow(joint.period / std::gcd(joint.period, periods[i].period),
                                             periods[i].period, &joint.period);
    }
    if (longest == 1) return std::nullopt;
    if (fits && (joint.end - lower) / joint.period >= 2) return joint;
    for (std::size_t& i : chosen) i += periods[i].period == longest ? 1U : 0U;
  }
}

int64_t Coverage::sweep(int64_t& lower, int64_t upper, int64_t runs) {
  struct Next {
    Segment run;
    int64_t position;
    std::size_t index;
    bool operator<(const Next& other) const {
      return std::pair(run.offset, index) > std::pair(other.run.offset, other.index);
    }
  };
  std::priority_queue<Next> queue;
  const auto push = [&](std::size_t index, int64_t position) {
    const Placed& pattern = patterns_[index];
    if (position == pattern.size()) return;
    Segment run{};
    next_segments(*pattern.node, pattern.offset, position, {&run, 1});
    if (run.offset < upper) queue.push({run, position, index});
  };
  for (const std::size_t i : near_) push(i, position_at(patterns_[i], lower));
  --steps_left_;

  int64_t reached = lower;
  int64_t total = 0;
  std::size_t owner = 0;
  for (; !queue.empty() && (runs-- > 0 || queue.top().run.offset == lower); --steps_left_) {
    const auto [run, position, index] = queue.top();
    queue.pop();
    if (run.offset < reached && !first_overlap)
      first_overlap = {run.offset, {static_cast<int64_t>(owner), static_cast<int64_t>(index)}};
    if (run.offset > reached && !first_hole) first_hole = reached;
    if (const int64_t end = run.offset + run.length; end > reached) {
      total += end - std::max(run.offset, reached);
      std::tie(reached, owner) = std::pair(end, index);
    }
    push(index, position);
  }
  lower = queue.empty() ? upper : queue.top().run.offset;
  if (reached < lower && !first_hole) first_hole = reached;
  return total - std::max<int64_t>(reached - lower, 0);
}

std::optional<int64_t> Coverage::covered(int64_t lower, int64_t upper) {
  std::vector<std::size_t> outer = std::exchange(near_, {});
  std::ranges::copy_if(outer, std::back_inserter(near_), [&](std::size_t i) {
    const Placed& pattern = patterns_[i];
    return pattern.lower() < upper && pattern.upper() > lower &&
           position_at(pattern, lower) < position_at(pattern, upper);
  });
  const std::optional<int64_t> total = covered_by_near(lower, upper);
  near_ = std::move(outer);
  return total;
}

std::optional<int64_t> Coverage::covered_by_near(int64_t lower, int64_t upper) {
  int64_t total = 0;
  // Looking for a period costs a step for each pattern, so it is done ever less often while none is found.
  for (int64_t runs = std::ssize(near_); lower < upper;) {
    if (steps_left_ <= 0) return std::nullopt;
    if (const auto joint = joint_period(lower, upper)) {
      const auto once = covered(lower, lower + joint->period);
      if (!once) return std::nullopt;
      const int64_t times = (joint->end - lower) / joint->period;
      total += times * *once;
      lower += times * joint->period;
      runs = std::ssize(near_);
    } else {
      total += sweep(lower, upper, runs);
      runs = std::min(2 * runs, steps_left_);
    }
  }
  return total;
}

}  // namespace typeflat::detail
