#pragma once

#include "share.hpp"

namespace typeflat::detail::exchanging {

/// Where the elements of a Holding lie in its buffer.
class LocalArray {
 public:
  /// Holds nothing.
  LocalArray() = default;
  /// Throws, under `name`, if the Holding is not valid.
  LocalArray(const char* name, const Holding& holding, const Layout& type);

  /// Its set is null if there are no elements.
  [[nodiscard]] const Share& share() const { return share_; }

  /// Those of the elements that are in `subset`, with the levels in `order`. That is empty for the array's
  /// own order, which is the only one unless both sets are products.
  [[nodiscard]] Layout layout_of(const LevelPtr& subset, const Coordinates& order) const;

 private:
  void lay_out_product(const char* name, const Holding& holding);
  void sort_points(const char* name, const std::vector<int64_t>& offsets);
  [[nodiscard]] Layout layout_of_points(const LevelPtr& subset) const;

  Shape shape_;
  Layout type_;
  Share share_;
  Coordinates pitches_;                              ///< Of each level of a product, in elements.
  int64_t origin_ = 0;                               ///< The ghost cells before the first element.
  std::vector<std::pair<int64_t, int64_t>> points_;  ///< Offsets in the array, rising, and in the buffer.
};

}  // namespace typeflat::detail::exchanging
