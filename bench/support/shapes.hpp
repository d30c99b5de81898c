#pragma once

#include "measure.hpp"

namespace typeflat::bench {

/// A datatype from a real code, and the loops that a programmer would write for it.
struct Specimen {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  int count = 1;
  int64_t size = 0;    ///< Packed.
  int64_t extent = 0;  ///< Of the buffer.
  bool scattered = false;
  std::function<void(const std::byte* memory, std::byte* packed)> pack;
  std::function<void(std::byte* memory, const std::byte* packed)> unpack;
};

std::vector<std::string> shape_names();

/// The shape at the legal size nearest to `size`. Seed 0 gives the fixed set; any other draws run lengths,
/// strides and fields.
Specimen make_shape(HostTypes& host, const std::string& name, int64_t size, int64_t seed = 0);

}  // namespace typeflat::bench
