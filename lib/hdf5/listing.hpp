#pragma once

#include "call.hpp"

namespace typeflat::detail {

using Sizes = std::array<hsize_t, H5S_MAX_RANK>;

/// What HDF5 tells of a dataspace's selection in constant time, checked to lie inside the array.
struct Listing {
  enum Kind : std::uint8_t { None, All, Regular, Blocks, Points };

  explicit Listing(hid_t id);
  [[nodiscard]] Selection selection() const;
  /// Writes the byte offset of each point. The array's size must fit an `Offset`.
  template <class Offset>
  void read_points(std::int64_t element_size, Offset* out) const;

  hid_t dataspace;
  Shape shape;
  std::int64_t elements = 0;
  Kind kind = None;
  Hyperslab slab;  ///< Where it is not regular, only the start of the bounds is set.

 private:
  void read_bounds();
  void read_regular();
  [[nodiscard]] Selection blocks() const;
};

/// Throws if an irregular selection of so many blocks is too large to list.
void require_listable(std::int64_t blocks);

}  // namespace typeflat::detail
