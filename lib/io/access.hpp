#pragma once

#include <functional>
#include <span>

#include "buffer.hpp"

namespace typeflat::detail {

/// A read or write as the engines take it: increasing file bytes, and memory of the same size in that order.
struct Access {
  Placed file;
  TypedBuffer memory;

  /// Turns the bytes that the engine moved into the bytes that the caller is told of, after any last copying.
  std::function<int64_t(int64_t)> finish;
  std::vector<Layout> layouts;            ///< Keep the plans of `memory` alive.
  std::vector<Array<std::byte>> buffers;  ///< Stand in for the caller's memory.
};

/// One buffer and the file bytes that it maps to, in any order.
struct Mapping {
  Layout type;
  const void* buffer;
  int64_t count;
  Placed file;
  const LayoutData* request =
      nullptr;  ///< The Layout that `file` is, if the sorted form may be kept with it.
};

/// Throws if a write selects a byte twice. Pack is towards the file.
Access make_access(Direction direction, std::span<const Mapping> mappings);

/// The same, converting to or from external32 through a buffer. A read delivers the whole elements of each
/// mapping up to the first that a file of `file_size` bytes lacks.
Access make_external_access(Direction direction, std::span<const Mapping> mappings, int64_t file_size);

}  // namespace typeflat::detail
