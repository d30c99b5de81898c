#pragma once

#include <memory>
#include <span>
#include <vector>

#include "typeflat/box.hpp"

// A set of array elements as a tree, with one level for each dimension from the slowest to the fastest.
namespace typeflat::detail {

struct Level;
/// Null is the empty set.
using LevelPtr = std::shared_ptr<const Level>;

/// `count` blocks of `block` indices, `stride` apart, under each of which `below` is selected.
struct Span {
  std::int64_t start;
  std::int64_t block;
  std::int64_t stride;  ///< 0 for a single block.
  std::int64_t count;
  LevelPtr below;
  std::int64_t before = 0;  ///< The elements in the level's earlier spans.

  [[nodiscard]] std::int64_t end() const { return start + ((count - 1) * stride) + block; }
  /// How many of its indices lie below `index`.
  [[nodiscard]] std::int64_t indices_below(std::int64_t index) const;
  /// Its first index that is not below `index`, which is below `end()`.
  [[nodiscard]] std::int64_t first_from(std::int64_t index) const;
};

/// Rising spans. Touching blocks with equal sets below are merged, and then folded greedily, so equal sets
/// have equal trees. The level below the fastest dimension has no spans and one element.
struct Level {
  std::vector<Span> spans;
  std::int64_t elements = 1;
  std::uint64_t hash = 0;
  std::int64_t runs = 1;    ///< The blocks of the fastest dimension, were the set expanded.
  std::int64_t paths = 1;   ///< The hyperslabs that it is made of.
  std::int64_t blocks = 1;  ///< The boxes that it is made of.

  /// The spans that reach into [lower, upper).
  [[nodiscard]] std::span<const Span> between(std::int64_t lower, std::int64_t upper) const;
};

const LevelPtr& one_element();
bool same_set(const LevelPtr& a, const LevelPtr& b);

/// Makes a Level from blocks in rising order.
class LevelBuilder {
 public:
  void add(std::int64_t start, std::int64_t block, const LevelPtr& below);
  /// In constant time. The blocks must not overlap.
  void add(const Span& span);
  LevelPtr finish();

  /// A moment in a periodic input.
  struct Mark {
    std::size_t spans;
    std::int64_t count;
    std::int64_t start;
    std::int64_t block;
  };
  [[nodiscard]] Mark mark() const;
  /// If the `period` indices since `mark` only extended what was there, does the same `times` more.
  bool repeat_since(const Mark& mark, std::int64_t period, std::int64_t times);

 private:
  void flush();

  std::vector<Span> spans_;
  Span open_{0, 0, 0, 1, nullptr};  ///< The last block, which the next may still touch.
};

/// The part of a set inside `box`, moved by minus `origin`.
LevelPtr clip(const LevelPtr& set, const Shape& shape, const Box& box, const Coordinates& origin);

/// Bit `2 * in_a + in_b` of a rule tells whether an element is in the result.
enum Rule : std::uint8_t {
  Union = 0b1110,
  Intersection = 0b1000,
  Difference = 0b0100,
  SymmetricDifference = 0b0110
};
LevelPtr combine(const LevelPtr& a, const LevelPtr& b, unsigned rule);

}  // namespace typeflat::detail
