#pragma once

#include <optional>

#include "typeflat/decomposition.hpp"
#include "typeflat/exchange.hpp"

// Exchanges for arrays that are spread over ranks. Each function is collective, and throws on every rank if
// any finds an error.
namespace typeflat {

/// Fills the ghost cells of local arrays of `type`, corners included: `plan.run(cells)`. `periods` is not 0
/// in the dimensions that wrap around. Ghost cells beyond the end of any other are left alone.
Exchange halo_exchange(MPI_Comm comm, const Decomposition& part, const AnyType& type,
                       const Coordinates& periods);
/// The same where all dimensions wrap around, or none.
Exchange halo_exchange(MPI_Comm comm, const Decomposition& part, const AnyType& type, bool periodic = false);

/// The elements of a global array that one rank has in a buffer, and how they lie there.
///
/// `axes` and `ghosts` are empty or have a value for each dimension. They need elements that form an array of
/// their own, as those of a box, a hyperslab or a Decomposition do.
struct Holding {
  std::optional<Selection> elements;  ///< Side by side, in their order. A point may not be repeated.
  Coordinates axes;                   ///< Dimension `i` of the buffer is dimension `axes[i]` of the array.
  Coordinates ghosts;                 ///< The cells to skip on both sides of each dimension of the array.

  /// Nothing.
  Holding() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Holding(const Selection& selection, const Coordinates& buffer_axes = {}, const Coordinates& margins = {})
      : elements(selection), axes(buffer_axes), ghosts(margins) {}
  Holding(const Decomposition& part, const Coordinates& buffer_axes = {})
      : Holding(part.owned(), buffer_axes, part.ghosts()) {}
  // NOLINTEND(google-explicit-constructor)
};

/// Copies each element of `type` from the rank that has it in `from` to every rank that has it in `to`. One
/// that no rank has is left alone, and one that several have comes from any of them.
Exchange redistribution(MPI_Comm comm, const Holding& from, const Holding& to, const AnyType& type);

}  // namespace typeflat
