#pragma once

#include "plan.hpp"
#include "seek.hpp"

namespace typeflat::detail {

/// A monotonic pattern of file bytes, with kernels that are planned when first needed.
class Pattern {
 public:
  explicit Pattern(NodePtr node) : placed_{0, std::move(node)} {}

  [[nodiscard]] const NodePtr& node() const { return placed_.node; }
  [[nodiscard]] const Placed& placed() const { return placed_; }
  [[nodiscard]] const Plan& plan() const {
    if (!plan_) plan_ = plan_windowed(placed_.node);
    return *plan_;
  }

 private:
  Placed placed_;
  mutable std::unique_ptr<Plan> plan_;
};

/// Positions [begin, end) of a pattern that starts at file offset `origin`.
struct Stretch {
  const Pattern* pattern = nullptr;
  int64_t origin = 0;
  int64_t begin = 0;
  int64_t end = 0;

  [[nodiscard]] int64_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin >= end; }
  /// If it is not empty: the file offsets that bound it, and about how many runs it has.
  [[nodiscard]] int64_t lower() const { return origin + offset_at(pattern->placed(), begin); }
  [[nodiscard]] int64_t upper() const { return origin + offset_at(pattern->placed(), end - 1) + 1; }
  [[nodiscard]] int64_t runs() const { return runs_in(*pattern->node(), begin, end); }

  /// The part below file offset `offset`.
  [[nodiscard]] Stretch below(int64_t offset) const {
    return {pattern, origin, begin, std::clamp(position_at(pattern->placed(), offset - origin), begin, end)};
  }
  /// Removes and returns that part.
  Stretch take_below(int64_t offset) {
    const Stretch taken = below(offset);
    begin = taken.end;
    return taken;
  }

  /// Copies between `packed` and a `window` that holds the file from `window_offset` on.
  void copy(Direction direction, std::byte* window, int64_t window_offset, std::byte* packed) const {
    pattern->plan().run(direction, address_at(window, origin - window_offset), packed, begin, end);
  }
};

}  // namespace typeflat::detail
