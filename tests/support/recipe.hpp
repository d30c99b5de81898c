#pragma once

#include <optional>

#include "testing.hpp"

namespace typeflat::test {

enum class Constructor : std::uint8_t {
  Basic,
  Contiguous,
  Vector,
  Hvector,
  Indexed,
  Hindexed,
  IndexedBlock,
  HindexedBlock,
  Struct,
  Resized,
  Subarray,
  Darray,
};

/// A datatype as its constructor calls, from which the model, a Layout and an MPI type are each built.
///
///     constructor           numbers                   lengths        places
///     Contiguous            count
///     Vector, Hvector       count, length, stride
///     Indexed to Struct                               block lengths  displacements
///     Resized               lower bound, extent
///     Subarray              sizes                     subsizes       starts
///     Darray                rank
struct Recipe {
  Constructor constructor = Constructor::Basic;
  Numbers numbers{};
  Numbers lengths{};
  Numbers places{};
  std::vector<Recipe> children{};
  std::vector<DistributedDimension> dimensions{};
  Order order = Order::C;
  Basic basic = Basic::Byte;
  /// The lower bound and extent that an MPI gave this type; they override the standard's.
  std::optional<std::pair<int64_t, int64_t>> host_bounds{};
};

std::ostream& operator<<(std::ostream& out, const Recipe& recipe);
Layout layout_of(const Recipe& recipe);

struct Variety {
  std::vector<Basic> basics = {Basic::Char,  Basic::Short,  Basic::Int,
                               Basic::Float, Basic::Double, Basic::DoubleComplex};
  /// Whether to allow empty blocks and negative strides, displacements and extents.
  bool awkward = true;
};

/// Small and deeply nested, from every constructor.
Recipe random_recipe(Random& random, const Variety& variety = {}, int depth = 4);

/// Large enough for the loops of one family of kernels.
Recipe random_workload(Random& random, const Variety& variety = {});

}  // namespace typeflat::test
