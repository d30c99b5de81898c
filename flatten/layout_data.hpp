#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>

#include "node.hpp"
#include "typeflat/layout.hpp"

namespace typeflat::detail {

/// Something that a higher layer derives from a Layout once and keeps with it.
struct Derived {
  Derived() = default;
  Derived(const Derived&) = delete;
  Derived& operator=(const Derived&) = delete;
  virtual ~Derived() = default;
};

enum class Slot : std::uint8_t {
  OnePlan,
  ManyPlan,
  OneSwapPlan,
  ManySwapPlan,
  Rivals,
  External,
  Sorted,
  Signature,
  End
};

/// Derived values, made on first use and read without a lock.
class DerivedCache {
 public:
  DerivedCache() = default;
  DerivedCache(const DerivedCache&) = delete;
  DerivedCache& operator=(const DerivedCache&) = delete;
  ~DerivedCache() {
    for (auto& slot : slots_) delete slot.load(std::memory_order_relaxed);
  }

  /// `make` returns a `unique_ptr<T>`. Threads that race may each call it; one result is kept.
  template <class T, class Make>
  const T& get(Slot slot, Make make) const {
    auto& stored = slots_[static_cast<std::size_t>(slot)];
    const Derived* value = stored.load(std::memory_order_acquire);
    return static_cast<const T&>(value != nullptr ? *value : store(stored, make));
  }

 private:
  template <class Make>
  [[gnu::noinline]] static const Derived& store(std::atomic<const Derived*>& stored, Make make) {
    auto made = make();
    const Derived* winner = nullptr;
    return stored.compare_exchange_strong(winner, made.get()) ? *made.release() : *winner;
  }

  mutable std::array<std::atomic<const Derived*>, static_cast<std::size_t>(Slot::End)> slots_{};
};

/// The standard's explicit bounds, which `resized` sets and enclosing types inherit.
struct Markers {
  std::optional<int64_t> lower;
  std::optional<int64_t> upper;
};

struct LayoutData {
  Placed typed;
  Placed bytes;
  int64_t size = 0;
  int64_t lower = 0;
  int64_t extent = 0;
  Markers markers;
  std::string name;
  DerivedCache derived;

  /// Whether any number of instances are one run of one element type.
  [[nodiscard]] bool is_dense() const { return size > 0 && typed.node->is_run() && extent == size; }
  /// The byte form of `count` instances.
  [[nodiscard]] Placed instances(int64_t count) const;
  /// The size of `count` instances, after checking that it and their offsets fit in 64 bits.
  [[nodiscard]] int64_t checked_size(int64_t count) const {
    if (count == 1) return size;
    if (require_count("count", count) == 0 || size == 0) return 0;
    const int64_t last = multiply(count - 1, extent);
    add(last, last < 0 ? bytes.lower() : bytes.upper());
    return multiply(count, size);
  }
};

enum class Padding : std::uint8_t { ToAlignment, None };

/// Bounds without a marker follow the standard: the data's own, padded.
Layout make_layout(Placed typed, Markers markers = {}, std::string name = {},
                   Padding padding = Padding::ToAlignment);

/// `pattern`, after checking that its bounds fit in 64 bits.
Placed checked(Placed pattern);

}  // namespace typeflat::detail
