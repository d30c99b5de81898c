#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "typeflat/coordinates.hpp"
#include "typeflat/layout.hpp"

namespace typeflat {

/// `MPI_Type_create_subarray`. A subsize may be 0. Time is linear in the number of dimensions.
Layout subarray(Indices sizes, Indices subsizes, Indices starts, const Layout& type, Order order = Order::C);

enum class Distribution : std::uint8_t { None, Block, Cyclic };

/// One dimension of a distributed array.
struct DistributedDimension {
  static constexpr std::int64_t default_block = -1;

  std::int64_t size = 0;
  Distribution distribution = Distribution::None;
  std::int64_t processes = 1;
  std::int64_t block = default_block;
};

/// `MPI_Type_create_darray`: the part of `rank`, with ranks numbered row by row over the process grid.
Layout darray(std::int64_t rank, std::span<const DistributedDimension> dimensions, const Layout& type,
              Order order = Order::C);
inline Layout darray(std::int64_t rank, std::initializer_list<DistributedDimension> dimensions,
                     const Layout& type, Order order = Order::C) {
  return darray(rank, std::span(dimensions.begin(), dimensions.size()), type, order);
}

}  // namespace typeflat
