#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "typeflat/layout.hpp"

// MPI's portable representation: big-endian, with the standard's sizes and no padding.
namespace typeflat {

/// The bytes that `count` instances take in external32.
std::int64_t external32_size(const Layout& layout, std::int64_t count = 1);

/// Returns the bytes written. Throws, with nothing written, if `packed` is too short or a value does not fit,
/// as a `long` beyond 32 bits does not.
std::int64_t pack_external32(const Layout& layout, const void* source, std::int64_t count,
                             std::span<std::byte> packed);

/// Returns the bytes read. Throws, with nothing written, if `packed` is too short or a value does not fit.
/// A 128-bit real is rounded to the nearest `long double`.
std::int64_t unpack_external32(const Layout& layout, std::span<const std::byte> packed, void* destination,
                               std::int64_t count);

}  // namespace typeflat
