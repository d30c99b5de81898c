#pragma once

#include <optional>

#include "host.hpp"

namespace typeflat::detail {

/// Where a datatype is laid out. In an external32 file, elements have their external sizes and no padding.
enum class Representation : std::uint8_t { Native, External32 };

/// Reads a datatype's constructors back, without recursion and without the cache.
Layout decode(MPI_Datatype type, Representation representation);

/// The same, cached with the type.
Layout flatten(MPI_Datatype type, Representation representation);

/// Estimated nanoseconds for decoding a type, planning its copies and freeing both.
struct Budget {
  double limit;
  double spent = 0;
  double refused = 0;  ///< The step that would have passed the limit.
};

/// Decodes natively, or gives up before the constructor that `budget` does not cover.
std::optional<Layout> decode_within(MPI_Datatype type, Budget& budget);

}  // namespace typeflat::detail
