#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <ranges>

namespace typeflat {

/// A borrowed array of 32- or 64-bit signed integers: a vector, array, span or braced list.
/// It lets one function take `int`, `MPI_Aint` and `MPI_Count` arrays without a copy.
class Indices {
 public:
  Indices() = default;

  template <std::ranges::contiguous_range Range, class T = std::ranges::range_value_t<Range>>
    requires(std::signed_integral<T> && (sizeof(T) == 4 || sizeof(T) == 8))
  Indices(const Range& values)  // NOLINT(google-explicit-constructor)
      : Indices(std::ranges::data(values), static_cast<std::size_t>(std::ranges::size(values)), sizeof(T)) {}

  Indices(std::initializer_list<std::int64_t> values) : Indices(values.begin(), values.size(), 8) {}

  [[nodiscard]] std::int64_t size() const { return size_; }

  std::int64_t operator[](std::int64_t i) const {
    return width_ == 8 ? load<std::int64_t>(i) : load<std::int32_t>(i);
  }

  /// The `count` values from index `first` on.
  [[nodiscard]] Indices part(std::int64_t first, std::int64_t count) const {
    return {data_ + (first * width_), static_cast<std::size_t>(count), width_};
  }

 private:
  Indices(const void* data, std::size_t size, int width)
      : data_(static_cast<const std::byte*>(data)), size_(static_cast<std::int64_t>(size)), width_(width) {}

  template <class T>
  [[nodiscard]] T load(std::int64_t i) const {
    T value;
    std::memcpy(&value, data_ + (i * std::int64_t{sizeof(T)}), sizeof(T));
    return value;
  }

  const std::byte* data_ = nullptr;
  std::int64_t size_ = 0;
  int width_ = 8;
};

}  // namespace typeflat
