#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>

#include "typeflat/indices.hpp"

namespace typeflat {

/// Which dimension varies fastest: the last in C, the first in Fortran.
enum class Order : std::uint8_t { C, Fortran };

/// One number for each of 0 to 32 dimensions, held without allocation.
class Coordinates {
 public:
  static constexpr std::size_t max_rank = 32;

  Coordinates() {}  // NOLINT(modernize-use-equals-default): the unused values stay uninitialised.
  /// Throws if there are more than `max_rank`.
  explicit Coordinates(Indices values) : rank_(checked(values.size())) {
    for (std::size_t i = 0; i < rank_; ++i) values_[i] = values[static_cast<std::int64_t>(i)];
  }
  Coordinates(std::initializer_list<std::int64_t> values) : Coordinates(Indices(values)) {}
  Coordinates(const Coordinates& other) : rank_(other.rank_) { std::ranges::copy(other, begin()); }
  Coordinates& operator=(const Coordinates& other) {
    rank_ = other.rank_;
    if (this != &other) std::ranges::copy(other, begin());
    return *this;
  }
  ~Coordinates() = default;

  static Coordinates filled(std::size_t rank, std::int64_t value) {
    Coordinates all;
    all.rank_ = checked(static_cast<std::int64_t>(rank));
    std::ranges::fill(all, value);
    return all;
  }

  [[nodiscard]] std::size_t size() const { return rank_; }
  std::int64_t& operator[](std::size_t dimension) { return values_[dimension]; }
  std::int64_t operator[](std::size_t dimension) const { return values_[dimension]; }
  [[nodiscard]] std::int64_t* begin() { return values_.data(); }
  [[nodiscard]] std::int64_t* end() { return begin() + rank_; }
  [[nodiscard]] const std::int64_t* begin() const { return values_.data(); }
  [[nodiscard]] const std::int64_t* end() const { return begin() + rank_; }

  friend bool operator==(const Coordinates& a, const Coordinates& b) { return std::ranges::equal(a, b); }
  /// Lexicographic, from dimension 0.
  friend std::strong_ordering operator<=>(const Coordinates& a, const Coordinates& b) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  static std::size_t checked(std::int64_t rank) {
    if (static_cast<std::size_t>(rank) > max_rank) refuse(rank);
    return static_cast<std::size_t>(rank);
  }
  [[noreturn]] static void refuse(std::int64_t rank);

  std::size_t rank_ = 0;
  std::array<std::int64_t, max_rank> values_;
};

}  // namespace typeflat
