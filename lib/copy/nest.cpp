#include "nest.hpp"

#include <utility>

#include "layout_data.hpp"
#include "normalise.hpp"
#include "typeflat/copy.hpp"

namespace typeflat::detail {

void Nest::fuse_and_run(const std::byte* from, std::byte* to) {
  for (const SharedLoop loop : std::span(loops_.data(), std::exchange(depth_, 0))) {
    SharedLoop* const inner = depth_ == 0 ? nullptr : &loops_[depth_ - 1];
    if (inner == nullptr && loop.from_stride == length_ && loop.to_stride == length_) {
      length_ *= loop.count;
    } else if (inner != nullptr && loop.from_stride == inner->count * inner->from_stride &&
               loop.to_stride == inner->count * inner->to_stride) {
      inner->count *= loop.count;
    } else {
      loops_[depth_++] = loop;
    }
  }
  // Planning pays where shuffles, tiles or prefetching can do better than one move a run.
  const auto is_adjacent = [&](const SharedLoop& loop) { return loop.from_stride == length_; };
  const bool gathers = length_ < 32 && std::ranges::any_of(loops(), is_adjacent);
  if (bytes_ / many_runs < length_ || (length_ >= 8 && !gathers))
    return copy_loops(length_, loops(), from, to);
  const auto layout_of = [&](int64_t SharedLoop::* stride) {
    NodePtr node = make_run(length_, Basic::Byte);
    for (const SharedLoop& loop : loops()) node = make_repeat(loop.count, loop.*stride, node);
    return make_layout({0, node});
  };
  copy(layout_of(&SharedLoop::from_stride), from, 1, layout_of(&SharedLoop::to_stride), to, 1);
}

}  // namespace typeflat::detail
