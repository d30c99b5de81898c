#include <map>
#include <numeric>
#include <set>

#include "check.hpp"
#include "level.hpp"
#include "typeflat/selection.hpp"

namespace typeflat::detail {
namespace {

/// Reads a level from low indices to high.
class Reader {
 public:
  explicit Reader(const Level& level) : next_(level.spans.begin()), last_(level.spans.end()) {}

  /// Moves to `index`. What is selected there, `below`, holds until `change`; the pattern has `period` until
  /// `end`.
  void seek(int64_t index) {
    if (next_ != last_ && next_->end() <= index) ++next_;
    if (next_ != last_ && next_->end() <= index)
      next_ = std::ranges::upper_bound(next_, last_, index, {}, &Span::end);
    period = 1;
    below = &nothing_;
    if (next_ == last_ || index < next_->start) {
      change = end = next_ == last_ ? INT64_MAX : next_->start;
      return;
    }
    const int64_t phase = next_->count == 1 ? index - next_->start : (index - next_->start) % next_->stride;
    if (phase < next_->block) below = &next_->below;
    change = index - phase + (phase < next_->block ? next_->block : next_->stride);
    end = next_->end();
    if (next_->count > 1) period = next_->stride;
  }

  const LevelPtr* below = nullptr;
  int64_t change = 0;
  int64_t end = 0;
  int64_t period = 1;

 private:
  std::vector<Span>::const_iterator next_;
  std::vector<Span>::const_iterator last_;
  LevelPtr nothing_;
};

class Combiner {
 public:
  Combiner(const Level* a, const Level* b, unsigned rule) : rule_(rule), uncredited_{a, b} {}

  LevelPtr combine(const LevelPtr& a, const LevelPtr& b) {
    // Each shared library has its own level of one element.
    if (!a || !b || a == b || a->spans.empty()) {
      const bool is_kept = ((rule_ >> ((a ? 2 : 0) + (b ? 1 : 0))) & 1) != 0;
      if (!is_kept) return nullptr;
      return a ? a : b;
    }
    const auto [known, is_new] = known_.try_emplace({a.get(), b.get()});
    if (is_new) known->second = sweep(*a, *b);
    return known->second;
  }

 private:
  /// The operands' own spans do not count against the limit.
  void credit_operands() {
    for (std::set<const Level*> seen{nullptr}; !uncredited_.empty();) {
      const Level* const level = uncredited_.back();
      uncredited_.pop_back();
      if (!seen.insert(level).second) continue;
      budget_ += 8 * std::ssize(level->spans);
      for (const Span& span : level->spans) uncredited_.push_back(span.below.get());
    }
    if (budget_ < 0)
      fail(ErrorClass::Count, "the set operation is too irregular: the limit is ",
           Selection::max_irregular_blocks, " blocks");
  }

  /// Where both sides are periodic, it works out a few periods and extends them if the result is regular too.
  LevelPtr sweep(const Level& a, const Level& b) {
    Reader left(a);
    Reader right(b);
    LevelBuilder out;
    int64_t index = 0;
    const auto step_to = [&](int64_t end) {
      while (index < end) {
        if (--budget_ < 0) credit_operands();
        const int64_t next = std::min({left.change, right.change, end});
        out.add(index, next - index, combine(*left.below, *right.below));
        left.seek(index = next);
        right.seek(index);
      }
    };
    const auto jump_to = [&](int64_t target) {
      left.seek(index = target);
      right.seek(index);
    };
    const auto repeat_to = [&](int64_t end, int64_t period, const auto& advance_to) {
      if (period > 1 && (end - index) / 6 >= period) {
        advance_to(index + (3 * period));
        const LevelBuilder::Mark mark = out.mark();
        advance_to(index + period);
        const int64_t times = (end - index) / period;
        if (out.repeat_since(mark, period, times)) jump_to(index + (times * period));
      }
      advance_to(end);
    };
    // Each block or gap of the slower side is a constant beside the faster one.
    const auto stride_to = [&](int64_t end) {
      while (index < end) {
        const Reader& slow = left.period > right.period ? left : right;
        repeat_to(std::min(end, slow.change), std::min(left.period, right.period), step_to);
      }
    };
    jump_to(0);
    const int64_t last = std::max(a.spans.back().end(), b.spans.back().end());
    while (index < last) {
      // Where one side has nothing and the other alone counts for nothing, the result is empty.
      if (!*left.below && (rule_ & 0b0010) == 0 && left.period == 1) {
        jump_to(left.change);
      } else if (!*right.below && (rule_ & 0b0100) == 0 && right.period == 1) {
        jump_to(right.change);
      } else {
        int64_t period = 0;
        if (__builtin_mul_overflow(left.period / std::gcd(left.period, right.period), right.period, &period))
          period = 1;
        repeat_to(std::min(left.end, right.end), period, stride_to);
      }
    }
    return out.finish();
  }

  unsigned rule_;
  int64_t budget_ = 2 * Selection::max_irregular_blocks;  // A block and a gap each take a step.
  std::map<std::pair<const Level*, const Level*>, LevelPtr> known_;
  std::vector<const Level*> uncredited_;
};

}  // namespace

LevelPtr combine(const LevelPtr& a, const LevelPtr& b, unsigned rule) {
  return Combiner(a.get(), b.get(), rule).combine(a, b);
}

}  // namespace typeflat::detail
