#pragma once

#include <forward_list>

#include "layout_data.hpp"
#include "step.hpp"

namespace typeflat::detail {

/// The kernels for one pattern, or for any number of its instances.
struct Plan : Derived {
  Step* root = nullptr;
  int64_t units_per_instance = 0;
  int64_t large_count = INT64_MAX;  ///< From this many instances on, a plan that prefetches is better.
  bool prefetches = false;
  std::forward_list<Step> steps;

  /// Copies all of `count` instances, the first of which starts at `memory`.
  void run(Direction direction, std::byte* memory, std::byte* packed, int64_t count) const {
    root->run(direction, memory, packed, 0, count * units_per_instance);
  }
  /// Copies packed positions [begin, end), the first of which is at `packed`. Not for plans that swap.
  void run(Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end) const;
};

/// Whether a plan also converts between the host's byte order and big-endian, which needs a typed node.
enum class Swap : std::uint8_t { No, Yes };

std::unique_ptr<Plan> plan_one(const NodePtr& node, Swap swap);
/// For a pattern that is only ever copied a cached window at a time.
std::unique_ptr<Plan> plan_windowed(const NodePtr& node, Swap swap = Swap::No);
std::unique_ptr<Plan> plan_many(const NodePtr& node, int64_t extent, Swap swap, bool large);

/// The cached plan for `count` instances of a Layout that is not empty.
template <Swap Swaps>
inline const Plan& plan_for(const LayoutData& layout, int64_t count) {
  constexpr bool swaps = Swaps == Swap::Yes;
  const NodePtr& node = (swaps ? layout.typed : layout.bytes).node;
  if (count == 1)
    return layout.derived.get<Plan>(swaps ? Slot::OneSwapPlan : Slot::OnePlan,
                                    [&] { return plan_one(node, Swaps); });
  const auto many = [&](Slot slot, bool large) -> const Plan& {
    return layout.derived.get<Plan>(slot,
                                    [&, large] { return plan_many(node, layout.extent, Swaps, large); });
  };
  const Plan& plan = many(swaps ? Slot::ManySwapPlan : Slot::ManyPlan, false);
  return count < plan.large_count ? plan : many(swaps ? Slot::LargeSwapPlan : Slot::LargePlan, true);
}

}  // namespace typeflat::detail
