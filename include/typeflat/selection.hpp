#pragma once

#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "typeflat/box.hpp"
#include "typeflat/layout.hpp"

namespace typeflat {
namespace detail {
struct Level;
}

/// In each dimension, `count` blocks of `block` elements, `stride` apart from `start`. An empty `stride` or
/// `block` means ones.
struct Hyperslab {
  Coordinates start;
  Coordinates stride;
  Coordinates count;
  Coordinates block;
};

/// Disjoint boxes that cover a selection exactly, produced as they are read.
class BoxRange {
 public:
  class Iterator {
   public:
    using value_type = Box;
    using difference_type = std::ptrdiff_t;

    const Box& operator*() const { return box_; }
    Iterator& operator++();
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return range_ == nullptr; }

   private:
    friend BoxRange;
    struct Place {
      const detail::Level* level;
      std::size_t span = 0;
      std::int64_t block = 0;
    };
    void descend(const detail::Level* level);

    const BoxRange* range_ = nullptr;
    std::vector<Place> places_;
    Box box_;
  };

  BoxRange(const Shape& shape, std::shared_ptr<const detail::Level> root)
      : shape_(shape), root_(std::move(root)) {}
  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  Shape shape_;
  std::shared_ptr<const detail::Level> root_;
};

/// Some elements of an array. A point list keeps the caller's order and repeats; every other selection is a
/// set in the array's own order, as in HDF5. Immutable, and symbolic wherever it is regular.
class Selection {
 public:
  /// The most uneven blocks that one set operation may step through beyond those of its operands.
  static constexpr std::int64_t max_irregular_blocks = std::int64_t{1} << 25;

  static Selection none(const Shape& shape);
  static Selection all(const Shape& shape);
  static Selection box(const Shape& shape, const Box& box);
  static Selection hyperslab(const Shape& shape, const Hyperslab& slab);
  /// `coordinates` holds one point after another.
  static Selection points(const Shape& shape, Indices coordinates);
  /// The union of many boxes, by halves: near-linear in the boxes and in the unions of neighbouring ones. `|`
  /// in a loop takes quadratic time.
  static Selection boxes(const Shape& shape, std::span<const Box> boxes);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t element_count() const;
  /// The smallest box that holds the elements; its counts are 0 if there are none.
  [[nodiscard]] Box bounds() const;
  /// Whether the elements, in their order, are those of `bounds()`.
  [[nodiscard]] bool is_box() const;
  /// The selection as one hyperslab, if it is one and is neither empty nor a point list.
  [[nodiscard]] std::optional<Hyperslab> as_hyperslab() const;
  /// The offsets of a point list, in elements; null for a set.
  [[nodiscard]] const std::vector<std::int64_t>* point_offsets() const { return points_.get(); }
  [[nodiscard]] BoxRange boxes() const { return {shape_, as_set()}; }

  /// The selected elements of an array of `type`, with the whole array's extent.
  [[nodiscard]] Layout layout(const Layout& type) const;
  /// Where the elements inside `box` lie in a buffer that holds just the selected ones, in their order.
  [[nodiscard]] Layout packed_layout(const Box& box, const Layout& type) const;
  /// The elements inside `box`, in their order, as a selection of an array of `shape` that starts at
  /// `box.start`.
  [[nodiscard]] Selection within(const Box& box, const Shape& shape) const;

  /// The operands must have one shape. The result is a set.
  friend Selection operator|(const Selection& a, const Selection& b);
  friend Selection operator&(const Selection& a, const Selection& b);
  friend Selection operator-(const Selection& a, const Selection& b);
  friend Selection operator^(const Selection& a, const Selection& b);

  /// These two are for typeflat's own use. A point list is sorted on each call.
  [[nodiscard]] std::shared_ptr<const detail::Level> as_set() const;

  Selection(const Shape& shape, std::shared_ptr<const detail::Level> root,
            std::shared_ptr<const std::vector<std::int64_t>> points = {})
      : shape_(shape), root_(std::move(root)), points_(std::move(points)) {}

 private:
  [[nodiscard]] Selection combined(const Selection& other, unsigned rule) const;

  Shape shape_;
  std::shared_ptr<const detail::Level> root_;
  std::shared_ptr<const std::vector<std::int64_t>> points_;
};

}  // namespace typeflat
