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

std::unique_ptr<Plan> plan_one(const NodePtr& node, Swap swap = Swap::No);
/// For a pattern that is only ever copied a cached window at a time.
std::unique_ptr<Plan> plan_windowed(const NodePtr& node, Swap swap = Swap::No);
std::unique_ptr<Plan> plan_many(const NodePtr& node, int64_t extent, Swap swap = Swap::No,
                                bool large = false);

/// The cached plan for `count` instances of a Layout that is not empty.
inline const Plan& plan_for(const LayoutData& layout, int64_t count) {
  if (count == 1) return layout.derived.get<Plan>(Slot::OnePlan, [&] { return plan_one(layout.bytes.node); });
  const auto many = [&](Slot slot) -> const Plan& {
    return layout.derived.get<Plan>(slot, [&, slot] {
      return plan_many(layout.bytes.node, layout.extent, Swap::No, slot == Slot::LargePlan);
    });
  };
  const Plan& plan = many(Slot::ManyPlan);
  return count < plan.large_count ? plan : many(Slot::LargePlan);
}

/// The same with the bytes of each element reversed.
inline const Plan& swapping_plan_for(const LayoutData& layout, int64_t count) {
  const NodePtr& node = layout.typed.node;
  if (count == 1)
    return layout.derived.get<Plan>(Slot::OneSwapPlan, [&] { return plan_one(node, Swap::Yes); });
  return layout.derived.get<Plan>(Slot::ManySwapPlan,
                                  [&] { return plan_many(node, layout.extent, Swap::Yes); });
}

}  // namespace typeflat::detail
