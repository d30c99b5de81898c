#pragma once

#include <optional>

#include "typeflat/selection.hpp"

namespace typeflat {

/// One rank's part of an array that is spread over a grid of ranks, which are numbered row by row as in
/// `MPI_Cart_create`. The rank keeps its elements in a local array, inside ghost cells.
class Decomposition {
 public:
  /// `ghosts` is the width on both sides of each dimension, or empty for none. Where `cycle` is empty or 0,
  /// each rank gets one block, and the first ranks one more element if there is a remainder. Otherwise blocks
  /// of that many elements are dealt out in turn.
  Decomposition(const Shape& global, const Coordinates& grid, std::int64_t rank,
                const Coordinates& ghosts = {}, const Coordinates& cycle = {});

  /// The rank's elements in the global array: a filetype, through `layout`.
  [[nodiscard]] const Selection& owned() const { return owned_; }
  /// Where the rank's block starts in the global array, and its size. In a cyclic dimension, where the first
  /// starts.
  [[nodiscard]] Box block() const { return {first_, interior_.count}; }
  [[nodiscard]] const Coordinates& ghosts() const { return interior_.start; }
  /// The local array, ghost cells included.
  [[nodiscard]] const Shape& local_shape() const { return local_; }
  /// The rank's elements in the local array: a memory type, through `layout`.
  [[nodiscard]] Selection interior() const { return Selection::box(local_, interior_); }

  /// The rank that owns an element of the global array.
  [[nodiscard]] std::int64_t owner_of(const Coordinates& global) const;
  /// Where an element of the global array lies in the local one, if this rank owns it.
  [[nodiscard]] std::optional<Coordinates> to_local(const Coordinates& global) const;
  /// The way back. Throws on a ghost cell.
  [[nodiscard]] Coordinates to_global(const Coordinates& local) const;

  /// The rank `step` places along `dimension`, if the grid has one or wraps around.
  [[nodiscard]] std::optional<std::int64_t> neighbour(std::size_t dimension, std::int64_t step,
                                                      bool periodic = false) const;
  /// The cells to send to the neighbour on `side`, which is -1 or 1. They include the ghost cells of lower
  /// dimensions, so exchanging one dimension after another fills the corners too. Throws, on every rank, if
  /// some rank is thinner than the ghosts or has several blocks there.
  [[nodiscard]] Selection edge(std::size_t dimension, int side) const { return face(dimension, side, false); }
  /// The ghost cells that the neighbour on `side` fills.
  [[nodiscard]] Selection halo(std::size_t dimension, int side) const { return face(dimension, side, true); }

 private:
  [[nodiscard]] Selection face(std::size_t dimension, int side, bool outside) const;
  void require_dimension(std::size_t dimension) const;

  Shape grid_;
  Coordinates place_;
  Coordinates cycle_;
  Coordinates first_;
  Coordinates thinnest_;  ///< The fewest elements that a rank has; -1 where a rank has several blocks.
  Selection owned_;
  Shape local_;
  Box interior_;
};

}  // namespace typeflat
