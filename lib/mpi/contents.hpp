#pragma once

#include <vector>

#include "array.hpp"
#include "host.hpp"

namespace typeflat::detail {

/// The arguments of a type's constructor, as `MPI_Type_get_contents` gives them.
struct Contents {
  Array<int> integers;
  Array<MPI_Aint> addresses;
  Array<MPI_Count> large_counts;
  /// Valid while both `type` and `owned` are.
  Array<MPI_Datatype> types;

  /// Adds to `owned` the handles that must be freed.
  Contents(MPI_Datatype type, const Envelope& envelope, std::vector<Datatype>& owned);
};

}  // namespace typeflat::detail
