#pragma once

#include <algorithm>
#include <tuple>

#include "check.hpp"

// A tally is a value that one reduction combines over all ranks. It has `merge(later)`, where `later` comes
// from higher ranks, or is a struct whose `fields()` ties such values together. A value that a rank leaves at
// its default has no say.
namespace typeflat::detail {

struct Highest {
  int64_t value = INT64_MIN;
  void merge(Highest later) { value = std::max(value, later.value); }
};

struct Lowest {
  int64_t value = INT64_MAX;
  void merge(Lowest later) { value = std::min(value, later.value); }
};

/// Of values that are not negative. It stops at the highest that it can hold.
struct Total {
  int64_t value = 0;
  void merge(Total later) { value += std::min(later.value, INT64_MAX - value); }
};

struct Any {
  bool value = false;
  void merge(Any later) { value = value || later.value; }
};

struct All {
  bool value = true;
  void merge(All later) { value = value && later.value; }
};

/// A value that the ranks may or must give alike.
struct Alike {
  Lowest lowest;
  Highest highest;

  Alike() = default;
  explicit Alike(int64_t value) : lowest{value}, highest{value} {}
  auto fields() { return std::tie(lowest, highest); }

  [[nodiscard]] bool differs() const { return lowest.value < highest.value; }
  void require(const char* name) const {
    if (differs())
      fail(ErrorClass::NotSame, name, " differs between ranks: ", lowest.value, " and ", highest.value);
  }
};

template <class Tally>
void merge_into(Tally& tally, Tally later) {  // NOLINT(performance-unnecessary-value-param)
  if constexpr (requires { tally.merge(later); }) {
    tally.merge(later);
  } else {
    const auto merge_fields = [&](auto&... own) {
      std::apply([&](auto&... others) { (merge_into(own, others), ...); }, later.fields());
    };
    std::apply(merge_fields, tally.fields());
  }
}

}  // namespace typeflat::detail
