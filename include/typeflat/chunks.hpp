#pragma once

#include <functional>

#include "typeflat/selection.hpp"

namespace typeflat {

/// What one chunk holds of a selection.
struct ChunkPart {
  std::int64_t index;  ///< Of the chunk in the grid.
  Box box;             ///< The chunk in the array, cut off at the array's edge.
  Selection in_chunk;  ///< In an array of the full chunk's shape.
  Selection in_array;  ///< The same elements in the array's coordinates.
  Layout in_packed;    ///< Where they lie in a buffer of just the selected elements.
};

/// An array cut into equal chunks, which are numbered in the array's order.
class Chunking {
 public:
  Chunking(const Shape& array, const Coordinates& chunk_sizes);

  [[nodiscard]] const Shape& chunk_shape() const { return chunk_; }
  /// How many chunks there are in each dimension.
  [[nodiscard]] const Shape& grid() const { return grid_; }
  [[nodiscard]] std::int64_t index_of(const Coordinates& element) const;
  [[nodiscard]] Box box_of(std::int64_t index) const;

  /// Visits the chunks that `selection` touches, by rising index, at no cost for the others. `type` is the
  /// element type.
  void for_each(const Selection& selection, const Layout& type,
                const std::function<void(const ChunkPart&)>& visit) const;

 private:
  Shape array_;
  Shape chunk_;
  Shape grid_;
};

}  // namespace typeflat
