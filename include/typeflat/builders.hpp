#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "typeflat/indices.hpp"
#include "typeflat/layout.hpp"

// MPI's type constructors, without MPI. Arguments and bounds follow the standard: strides and displacements
// count extents of `type`, or bytes in the h- forms. Each takes time linear in its arguments, and throws on
// a negative count or length, arrays of different sizes, or a size or offset beyond 64 bits.
namespace typeflat {

Layout contiguous(std::int64_t count, const Layout& type);
Layout vector(std::int64_t count, std::int64_t block_length, std::int64_t stride, const Layout& type);
Layout hvector(std::int64_t count, std::int64_t block_length, std::int64_t stride, const Layout& type);
Layout indexed(Indices block_lengths, Indices displacements, const Layout& type);
Layout hindexed(Indices block_lengths, Indices displacements, const Layout& type);
Layout indexed_block(std::int64_t block_length, Indices displacements, const Layout& type);
Layout hindexed_block(std::int64_t block_length, Indices displacements, const Layout& type);
Layout resized(const Layout& type, std::int64_t lower_bound, std::int64_t extent);

/// `MPI_Type_create_struct`.
Layout structure(Indices block_lengths, Indices displacements, std::span<const Layout> types);
inline Layout structure(Indices block_lengths, Indices displacements, std::initializer_list<Layout> types) {
  return structure(block_lengths, displacements, std::span(types.begin(), types.size()));
}

/// The bytes of an offset/length list, in the order given.
Layout from_segments(std::span<const Segment> segments);

}  // namespace typeflat
