#pragma once

#include "host_types.hpp"
#include "typemap.hpp"

namespace typeflat::test {

/// A committed datatype, with the place of each of its bytes.
struct Shape {
  Recipe recipe;
  MPI_Datatype type;
  Typemap map;
  Numbers offsets;

  Shape(HostTypes& types, Recipe from);

  [[nodiscard]] int64_t size() const { return std::ssize(offsets); }
  /// The place of a byte of the data, when instances follow each other.
  [[nodiscard]] int64_t place_of(int64_t byte) const {
    return (byte / size() * map.extent) + offsets[at(byte % size())];
  }
  /// Whether each byte of the data follows the last, from one instance to the next too.
  [[nodiscard]] bool is_dense() const;
  /// Whether the data is the whole of a buffer.
  [[nodiscard]] bool is_plain() const { return is_dense() && offsets[0] == 0; }
};

/// A small type made of `unit`s, none of which overlap. They ascend if it is to be a filetype.
Shape random_shape(Random& random, HostTypes& types, const Recipe& unit, bool is_filetype);

/// One filetype for each rank. They share out the `unit`s of a period, and leave some to nobody.
std::vector<Shape> random_partition(Random& random, HostTypes& types, const Recipe& unit);

}  // namespace typeflat::test
