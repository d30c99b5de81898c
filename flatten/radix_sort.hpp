#pragma once

#include <bit>
#include <vector>

#include "array.hpp"

namespace typeflat::detail {

/// Sorts by the unsigned `key_of(item)`, and keeps the order of equal keys. Only the bits in which keys
/// differ cost a pass.
template <class T, class KeyOf>
void radix_sort(Array<T>& items, KeyOf key_of) {
  // Below this, clearing the counters costs more than comparing.
  constexpr int64_t shortest = 256;
  // More buckets than this would not keep a cache line each in the nearest caches.
  constexpr int widest_digit = 11;
  if (items.size() < shortest) {
    std::ranges::stable_sort(items, {}, key_of);
    return;
  }
  std::uint64_t differing = 0;
  for (const std::uint64_t first = key_of(items[0]); const T& item : items) differing |= key_of(item) ^ first;
  if (differing == 0) return;
  const int lowest = std::countr_zero(differing);
  const int highest = 64 - std::countl_zero(differing);
  const auto width = static_cast<int>(divide_up(highest - lowest, divide_up(highest - lowest, widest_digit)));

  Array<T> spare(items.size());
  std::vector<T*> next(std::size_t{1} << width);
  std::vector<int64_t> counts;
  for (int shift = lowest; shift < highest; shift += width) {
    const auto digit = [&, mask = next.size() - 1](const T& item) { return (key_of(item) >> shift) & mask; };
    counts.assign(next.size(), 0);
    for (const T& item : items) ++counts[digit(item)];
    T* start = spare.data();
    for (std::size_t i = 0; i < next.size(); ++i) next[i] = std::exchange(start, start + counts[i]);
    for (const T& item : items) *next[digit(item)]++ = item;
    std::swap(items, spare);
  }
}

}  // namespace typeflat::detail
