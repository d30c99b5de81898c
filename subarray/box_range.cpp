#include "level.hpp"
#include "typeflat/selection.hpp"

namespace typeflat {

BoxRange::Iterator BoxRange::begin() const {
  Iterator first;
  if (!root_) return first;
  first.range_ = this;
  first.box_ = shape_.box();
  first.descend(root_.get());
  return first;
}

/// Goes to the first block of `level` and of all below it, and reads the box off the places.
void BoxRange::Iterator::descend(const detail::Level* level) {
  for (; !level->spans.empty(); level = level->spans.front().below.get()) places_.push_back({level});
  for (std::size_t depth = 0; depth < places_.size(); ++depth) {
    const detail::Span& span = places_[depth].level->spans[places_[depth].span];
    const std::size_t i = range_->shape_.dimension_at(depth);
    box_.start[i] = span.start + (places_[depth].block * span.stride);
    box_.count[i] = span.block;
  }
}

BoxRange::Iterator& BoxRange::Iterator::operator++() {
  for (; !places_.empty(); places_.pop_back()) {
    auto& [level, span, block] = places_.back();
    if (++block == level->spans[span].count) {
      block = 0;
      if (++span == level->spans.size()) continue;
    }
    descend(level->spans[span].below.get());
    return *this;
  }
  range_ = nullptr;
  return *this;
}

}  // namespace typeflat
