#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "typeflat/layout.hpp"

namespace typeflat {

/// MPI's predefined operations.
enum class Op : std::uint8_t {
  Sum,
  Product,
  Min,
  Max,
  LogicalAnd,
  LogicalOr,
  LogicalXor,
  BitAnd,
  BitOr,
  BitXor,
  Replace,
};

/// Like `unpack`, but each element becomes `op(element, packed value)`, in typemap order, so that repeated
/// indices accumulate. Integers wrap around. Throws, with nothing written, if MPI does not define `op` on one
/// of the Layout's element types.
std::int64_t unpack_combine(const Layout& layout, std::span<const std::byte> packed, void* destination,
                            std::int64_t count, Op op);

}  // namespace typeflat
