#pragma once

#include "buffer.hpp"

namespace typeflat::detail {

/// Copies with no scratch if both buffers are loop nests that can run as one; otherwise returns false.
bool copy_directly(const TypedBuffer& from, const TypedBuffer& to);

}  // namespace typeflat::detail
