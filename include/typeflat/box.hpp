#pragma once

#include <compare>

#include "typeflat/coordinates.hpp"

namespace typeflat {

/// `count` elements from `start` in each dimension. With no dimensions, it is the one element of a scalar.
/// Its functions throw, naming the dimension, on mismatched ranks, negative counts and overflow.
struct Box {
  Coordinates start;
  Coordinates count;

  [[nodiscard]] std::size_t rank() const { return start.size(); }
  [[nodiscard]] std::int64_t element_count() const;
  [[nodiscard]] bool empty() const { return std::ranges::find(count, 0) != count.end(); }
  [[nodiscard]] bool contains(const Coordinates& element) const;
  friend std::strong_ordering operator<=>(const Box&, const Box&) = default;
};

/// Empty if the boxes are disjoint.
Box intersection(const Box& a, const Box& b);
bool are_disjoint(const Box& a, const Box& b);
/// The smallest box that holds the elements of both.
Box bounding_box(const Box& a, const Box& b);

/// The sizes and the order of an array. Offsets and strides count elements.
class Shape {
 public:
  /// A scalar.
  Shape() = default;
  /// Throws on a negative size, or more elements than 64 bits count.
  explicit Shape(const Coordinates& sizes, Order order = Order::C);
  Shape(std::initializer_list<std::int64_t> sizes) : Shape(Coordinates(sizes)) {}

  [[nodiscard]] std::size_t rank() const { return sizes_.size(); }
  [[nodiscard]] const Coordinates& sizes() const { return sizes_; }
  [[nodiscard]] const Coordinates& strides() const { return strides_; }
  [[nodiscard]] Order order() const { return order_; }
  [[nodiscard]] std::int64_t element_count() const { return element_count_; }
  [[nodiscard]] Box box() const { return {Coordinates::filled(rank(), 0), sizes_}; }
  /// The dimension that is `level`-th slowest.
  [[nodiscard]] std::size_t dimension_at(std::size_t level) const {
    return order_ == Order::C ? level : rank() - 1 - level;
  }

  [[nodiscard]] std::int64_t offset_of(const Coordinates& element) const;
  [[nodiscard]] Coordinates coordinates_of(std::int64_t offset) const;
  /// The offset of the first element of `count` from `start`. Throws unless they lie inside.
  std::int64_t require_inside(const Coordinates& start, const Coordinates& count) const {
    if (start.size() != rank() || count.size() != rank()) refuse(start, count, 0);
    std::uint64_t offset = 0;  // Wraps only for an empty box at the far corner.
    for (std::size_t i = 0; i < rank(); ++i) {
      if ((start[i] | count[i]) < 0 || count[i] > sizes_[i] - start[i]) refuse(start, count, i);
      offset += static_cast<std::uint64_t>(start[i]) * static_cast<std::uint64_t>(strides_[i]);
    }
    return static_cast<std::int64_t>(offset);
  }

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  [[noreturn]] void refuse(const Coordinates& start, const Coordinates& count, std::size_t dimension) const;

  Coordinates sizes_;
  Coordinates strides_;
  Order order_ = Order::C;
  std::int64_t element_count_ = 1;
};

}  // namespace typeflat
