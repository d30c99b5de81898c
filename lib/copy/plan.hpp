#pragma once

#include <forward_list>

#include "layout_data.hpp"
#include "steps.hpp"

namespace typeflat::detail {

/// Owns steps of any family.
class StepStore {
 public:
  template <class Family>
  Family& add() {
    return keep(std::make_unique<Family>());
  }
  template <class Family>
  Family& add_copy(const Family& original) {
    return keep(std::make_unique<Family>(original));
  }

 private:
  template <class Family>
  Family& keep(std::unique_ptr<Family> step) {
    return static_cast<Family&>(*steps_.emplace_front(std::move(step)));
  }
  std::forward_list<std::unique_ptr<Step>> steps_;
};

/// Whether a plan also converts between the host's byte order and big-endian, which needs a typed node.
enum class Swap : std::uint8_t { No, Yes };

/// The kernels for one pattern, or for any number of its instances.
struct Plan : Derived {
  const Step* root = nullptr;
  int64_t units_per_instance = 0;
  const LoopStep* loop = nullptr;        ///< The root, if it is a loop.
  const ColumnsStep* columns = nullptr;  ///< The root, if it is a transpose.
  bool is_contiguous = false;
  Swap swap = Swap::No;
  double footprint = 0;            ///< The cache that a packed byte takes, on both sides together.
  int64_t raced_size = INT64_MAX;  ///< From this many packed bytes on, rivals of the root may be faster.
  StepStore steps;

  /// Copies all of `count` instances, the first of which starts at `memory`.
  void run(Direction direction, std::byte* memory, std::byte* packed, int64_t count) const {
    root->run(direction, memory, packed, 0, count * units_per_instance);
  }
  /// Copies packed positions [begin, end), the first of which is at `packed`. Not for plans that swap.
  void run(Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end) const {
    if (begin < end) root->run_range(direction, memory, packed, begin, end);
  }
  /// The same with the fastest rival, for a buffer of `count` instances that hold `size` packed bytes.
  void run_raced(Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end,
                 int64_t count, int64_t size) const;
  /// Makes the rivals now, so that no copy allocates.
  void prepare_races() const;

 private:
  mutable std::atomic<int64_t> moved_unraced_ = 0;
  DerivedCache rivals_;
};

std::unique_ptr<Plan> plan_one(const NodePtr& node, Swap swap);
/// For a pattern that is only ever copied a cached window at a time.
inline std::unique_ptr<Plan> plan_windowed(const NodePtr& node) { return plan_one(node, Swap::No); }
std::unique_ptr<Plan> plan_many(const NodePtr& node, int64_t extent, Swap swap);

/// The cached plan for `count` instances of a Layout that is not empty.
template <Swap Swaps>
inline const Plan& plan_for(const LayoutData& layout, int64_t count) {
  constexpr bool swaps = Swaps == Swap::Yes;
  const NodePtr& node = (swaps ? layout.typed : layout.bytes).node;
  if (count == 1)
    return layout.derived.get<Plan>(swaps ? Slot::OneSwapPlan : Slot::OnePlan,
                                    [&] { return plan_one(node, Swaps); });
  return layout.derived.get<Plan>(swaps ? Slot::ManySwapPlan : Slot::ManyPlan,
                                  [&] { return plan_many(node, layout.extent, Swaps); });
}

}  // namespace typeflat::detail
