#pragma once

#include "host.hpp"

namespace typeflat::detail {

/// Where a datatype is laid out. In an external32 file, elements have their external sizes and no padding.
enum class Representation : std::uint8_t { Native, External32 };

/// Reads a datatype's constructors back, without recursion and without the cache.
/// Throws on reaching more than `most_arguments` of its constructors.
Layout decode(MPI_Datatype type, Representation representation, int64_t most_arguments = INT64_MAX);

/// The same, cached with the type.
Layout flatten(MPI_Datatype type, Representation representation);

}  // namespace typeflat::detail
