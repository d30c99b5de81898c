#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "typeflat/pack.hpp"

namespace typeflat {

/// Packs and unpacks in one pass, with at most 2 MiB of scratch a thread. Returns the bytes copied, which is
/// all of the source; throws if the destination holds fewer. The two must not share a byte.
std::int64_t copy(const Layout& source_layout, const void* source, std::int64_t source_count,
                  const Layout& destination_layout, void* destination, std::int64_t destination_count,
                  Threads threads = {});

/// A place in an offset/length list.
struct ListPosition {
  std::size_t index = 0;  ///< The current segment.
  std::int64_t done = 0;  ///< The bytes of it already copied.
  friend bool operator==(const ListPosition&, const ListPosition&) = default;
};

/// Copies from one list to another until either ends or `limit` bytes are done, and advances both positions.
/// Returns the bytes copied. It needs no scratch. On reaching a negative length it throws, with the positions
/// advanced past what it copied.
std::int64_t copy(std::span<const Segment> source_list, const void* source, ListPosition& source_position,
                  std::span<const Segment> destination_list, void* destination,
                  ListPosition& destination_position,
                  std::int64_t limit = std::numeric_limits<std::int64_t>::max());

/// Sets every selected byte to `value`.
void fill(const Layout& layout, void* destination, std::int64_t count, std::byte value, Threads threads = {});

/// Unpacks `pattern` over and over. Its size must divide `count * layout.size()`.
void fill(const Layout& layout, void* destination, std::int64_t count, std::span<const std::byte> pattern,
          Threads threads = {});

}  // namespace typeflat
