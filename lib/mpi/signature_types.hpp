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

/// Whether MPICH would move repeats of `unit` one by one although they touch. It does so for a struct that
/// it would have padded.
inline bool hides_contiguity(const Node& unit) {
  return host_is_mpich && unit.kind == Kind::Sequence && unit.segments == 1 &&
         unit.size % unit.alignment != 0;
}
/// From this many such repeats on, they are grouped into a struct that needs no padding.
inline constexpr int64_t least_grouped = 16;

}  // namespace typeflat::detail
