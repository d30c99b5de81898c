#pragma once

#include <cstddef>
#include <span>

#include "typeflat/box.hpp"

// Copies between arrays that share no byte. They need no Layout, and small ones allocate nothing.
namespace typeflat {

/// Copies `box` of one array to `destination_start` in another, which may differ in sizes and order.
void copy_box(const Shape& source_shape, const void* source, const Box& box, const Shape& destination_shape,
              void* destination, const Coordinates& destination_start, std::int64_t element_size);

/// Sets each element of `box` to `value`, whose size is the element's.
void fill_box(const Shape& shape, void* destination, const Box& box, std::span<const std::byte> value);

/// Copies `count` elements in each dimension. The pointers are at the first element, and the strides are in
/// bytes, of any sign and order. Destination elements must not overlap each other.
void copy_strided(const Coordinates& count, const void* source, const Coordinates& source_strides,
                  void* destination, const Coordinates& destination_strides, std::int64_t element_size);

}  // namespace typeflat
