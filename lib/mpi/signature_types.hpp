#pragma once

#include "host.hpp"
#include "layout_data.hpp"

namespace typeflat::detail {

/// What to pass to MPI for packed data.
struct SignatureType {
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
  std::shared_ptr<const Datatype> owner;  ///< Null for a predefined type.
};

/// For `count` instances of a Layout that is not empty. The latest few derived types are kept until
/// `MPI_Finalize`, since making one costs more than sending a small message.
SignatureType signature_type(const LayoutData& layout, int64_t count);

/// MPICH moves repeats of a struct that it would have padded one by one, although they touch. Many repeats of
/// a short one are therefore grouped into a struct that needs no padding.
inline bool is_worth_grouping(const Node& unit, int64_t repeats) {
  return host_is_mpich && repeats >= 16 && unit.kind == Kind::Sequence && unit.count <= 64 &&
         unit.segments == 1 && unit.size % unit.alignment != 0;
}

}  // namespace typeflat::detail
