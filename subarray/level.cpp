#include "level.hpp"

#include <unordered_map>

#include "check.hpp"

namespace typeflat::detail {

int64_t Span::indices_below(int64_t index) const {
  if (index >= end()) return count * block;
  const int64_t distance = std::max<int64_t>(index - start, 0);
  return count == 1 ? distance : (distance / stride * block) + std::min(distance % stride, block);
}

int64_t Span::first_from(int64_t index) const {
  const int64_t skipped = indices_below(index);
  return start + (skipped / block * stride) + (skipped % block);
}

std::span<const Span> Level::between(int64_t lower, int64_t upper) const {
  const auto first = std::ranges::upper_bound(spans, lower, {}, &Span::end);
  return {first, std::ranges::lower_bound(first, spans.end(), upper, {}, &Span::start)};
}

const LevelPtr& one_element() {
  // Without an owner, so that the many pointers to it count no references.
  static const Level level;
  static const LevelPtr pointer(LevelPtr(), &level);
  return pointer;
}

bool same_set(const LevelPtr& a, const LevelPtr& b) {
  if (a == b) return true;
  return a && b && a->hash == b->hash &&
         std::ranges::equal(a->spans, b->spans, [](const Span& x, const Span& y) {
           return x.start == y.start && x.block == y.block && x.stride == y.stride && x.count == y.count &&
                  same_set(x.below, y.below);
         });
}

void LevelBuilder::flush() {
  if (!open_.below) return;
  Span* const last = spans_.empty() ? nullptr : &spans_.back();
  const int64_t step = last != nullptr ? open_.start - (last->end() - last->block) : 0;
  if (last != nullptr && last->block == open_.block && (last->count == 1 || step == last->stride) &&
      same_set(last->below, open_.below)) {
    last->stride = step;
    ++last->count;
  } else {
    spans_.push_back(std::move(open_));
  }
  open_.below = nullptr;
}

void LevelBuilder::add(int64_t start, int64_t block, const LevelPtr& below) {
  if (!below || block == 0) return;
  if (open_.below && open_.end() == start && same_set(open_.below, below)) {
    open_.block += block;
    return;
  }
  flush();
  open_ = {start, block, 0, 1, below};
}

void LevelBuilder::add(const Span& span) {
  if (span.stride == span.block) return add(span.start, span.count * span.block, span.below);
  for (int64_t done = 0; done < span.count;) {
    const Mark before = mark();
    add(span.start + (done++ * span.stride), span.block, span.below);
    if (done > 2 && repeat_since(before, span.stride, span.count - done)) return;
  }
}

LevelBuilder::Mark LevelBuilder::mark() const {
  return {spans_.size(), spans_.empty() ? 0 : spans_.back().count, open_.start,
          open_.below ? open_.block : 0};
}

bool LevelBuilder::repeat_since(const Mark& mark, int64_t period, int64_t times) {
  const Mark now = this->mark();
  if (now.spans != mark.spans) return false;
  const int64_t blocks = now.count - mark.count;
  if (blocks == 0 && now.start == mark.start &&
      (now.block == mark.block || now.block == mark.block + period)) {
    open_.block += (now.block - mark.block) * times;
    return true;
  }
  const bool has_shifted = now.start == mark.start + period && now.block == mark.block;
  if (!has_shifted || blocks == 0 || blocks * spans_.back().stride != period) return false;
  spans_.back().count += blocks * times;
  open_.start += period * times;
  return true;
}

LevelPtr LevelBuilder::finish() {
  flush();
  if (spans_.empty()) return nullptr;
  Level level{std::move(spans_), 0, 0, 0, 0, 0};
  for (Span& span : level.spans) {
    span.before = level.elements;
    level.runs += span.count * (span.below->spans.empty() ? 1 : span.block * span.below->runs);
    level.paths += span.below->paths;
    level.blocks += span.count * span.below->blocks;
    level.elements += span.count * span.block * span.below->elements;
    for (const std::uint64_t value : {as_size(span.start), as_size(span.block), as_size(span.stride),
                                      as_size(span.count), span.below->hash}) {
      level.hash = ((level.hash ^ (level.hash >> 29)) * 0x9e3779b97f4a7c15U) + value;
    }
  }
  return std::make_shared<const Level>(std::move(level));
}

LevelPtr clip(const LevelPtr& set, const Shape& shape, const Box& box, const Coordinates& origin) {
  std::unordered_map<const Level*, LevelPtr> known;
  const auto clip_level = [&](const auto& self, const LevelPtr& level, std::size_t depth) -> LevelPtr {
    if (depth == shape.rank()) return level;
    if (const auto found = known.find(level.get()); found != known.end()) return found->second;
    const std::size_t i = shape.dimension_at(depth);
    const int64_t lower = box.start[i];
    const int64_t upper = lower + box.count[i];
    LevelBuilder out;
    for (const Span& span : level->between(lower, upper)) {
      // The indices that are kept, counted along the span: a cut block, whole ones, and another cut one.
      const int64_t first = span.indices_below(lower);
      const int64_t last = span.indices_below(upper);
      const LevelPtr below = first < last ? self(self, span.below, depth + 1) : nullptr;
      if (!below) continue;
      const int64_t whole_first = std::min(divide_up(first, span.block) * span.block, last);
      const int64_t whole_last = std::max(last / span.block * span.block, whole_first);
      const auto index = [&](int64_t n) {
        return span.start + (n / span.block * span.stride) + (n % span.block) - origin[i];
      };
      if (first < whole_first) out.add(index(first), whole_first - first, below);
      if (whole_first < whole_last)
        out.add(
            {index(whole_first), span.block, span.stride, (whole_last - whole_first) / span.block, below});
      if (whole_last < last) out.add(index(whole_last), last - whole_last, below);
    }
    return known[level.get()] = out.finish();
  };
  return set ? clip_level(clip_level, set, 0) : nullptr;
}

}  // namespace typeflat::detail
