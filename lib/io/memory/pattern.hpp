#pragma once

#include "flow.hpp"
#include "plan.hpp"
#include "seek.hpp"
#include "segments.hpp"

namespace typeflat::detail {

/// A monotonic pattern of file bytes, with kernels that are planned when first needed, by any thread.
class Pattern {
 public:
  explicit Pattern(NodePtr node) : placed_{0, std::move(node)} {}

  [[nodiscard]] const NodePtr& node() const { return placed_.node; }
  [[nodiscard]] const Placed& placed() const { return placed_; }
  [[nodiscard]] const Plan& plan() const {
    return derived_.get<Plan>(Slot::OnePlan, [&] { return plan_windowed(placed_.node); });
  }

 private:
  Placed placed_;
  DerivedCache derived_;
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
  [[nodiscard]] Range hull() const { return {lower(), upper()}; }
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
  /// The part from file offset `offset` on.
  [[nodiscard]] Stretch from(int64_t offset) const { return {pattern, origin, below(offset).end, end}; }

  /// Its bytes at their file offsets.
  [[nodiscard]] Placed placed() const {
    return empty() ? Placed{} : slice({origin, pattern->node()}, begin, end, Typing::Bytes);
  }
  /// Calls `visit(segments)` on successive batches of its runs, at their file offsets.
  template <class Visit>
  void for_each_batch(Visit visit) const {
    detail::for_each_batch({origin, pattern->node()}, begin, end, visit);
  }

  /// Copies between `packed` and a `window` that holds the file from `window_offset` on.
  void scatter(const std::byte* packed, std::byte* window, int64_t window_offset) const {
    if (pattern->node()->is_run()) {
      std::copy_n(packed, size(), address_at(window, origin + begin - window_offset));
      return;
    }
    pattern->plan().run(Unpack, address_at(window, origin - window_offset), address_at(packed, 0), begin,
                        end);
  }
  void gather(const std::byte* window, int64_t window_offset, std::byte* packed) const {
    if (pattern->node()->is_run()) {
      std::copy_n(address_at(window, origin + begin - window_offset), size(), packed);
      return;
    }
    pattern->plan().run(Pack, address_at(window, origin - window_offset), packed, begin, end);
  }
};

/// One rank's bytes in a window, and where they are, or go, in packed form.
struct Share {
  Stretch stretch;
  std::byte* packed = nullptr;

  /// Removes and returns the part below file offset `offset`.
  Share take_below(int64_t offset) {
    const Stretch taken = stretch.take_below(offset);
    return {taken, std::exchange(packed, packed + taken.size())};
  }
  /// Calls `visit(file offset, packed, length)` for each run.
  template <class Visit>
  void for_each_run(Visit visit) const {
    std::byte* next = packed;
    stretch.for_each_batch([&](std::span<const Segment> runs) {
      for (const auto [offset, length] : runs) visit(offset, std::exchange(next, next + length), length);
    });
  }
};

}  // namespace typeflat::detail
