#pragma once

#include "level.hpp"
#include "typeflat/array_exchange.hpp"
#include "words.hpp"

namespace typeflat::detail::exchanging {

/// What other ranks learn of a Holding that is not empty.
struct Share {
  LevelPtr set;
  /// If the elements form an array of their own, the level of the set that varies fastest in the buffer.
  /// Otherwise -1.
  int64_t fastest = -1;

  [[nodiscard]] Words to_words() const;
  static Share from_words(const Words& words);
};

/// Whether every index of a level has the same set below it.
bool is_product(const LevelPtr& set);

/// A product with its levels in another order: the new level `i` is the old `order[i]`.
LevelPtr reordered(const LevelPtr& product, const Coordinates& order);

}  // namespace typeflat::detail::exchanging
