#pragma once

#include "host.hpp"

namespace typeflat::detail {

/// The Layout of a type whose combiner is `MPI_COMBINER_NAMED`, before the host's bounds are applied.
Layout named_layout(MPI_Datatype type);

/// `basic` at the size that the host gives `type`.
Element element_of(Basic basic, MPI_Datatype type);

/// A value and an index, as the fields of a C struct.
Layout pair_layout(const Layout& value, const Layout& index);

}  // namespace typeflat::detail
