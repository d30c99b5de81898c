#pragma once

#include <cstdint>

namespace typeflat::test {

/// The calls of `posix_memalign` and `new` that this thread has made from the program's own code and static
/// libraries.
std::int64_t allocations();

}  // namespace typeflat::test
