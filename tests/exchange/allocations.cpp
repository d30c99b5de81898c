#include "allocations.hpp"

#include <cstddef>

namespace {
thread_local std::int64_t calls = 0;
}

std::int64_t typeflat::test::allocations() { return calls; }

// NOLINTBEGIN(readability-identifier-naming): the linker's names.
extern "C" {
int __real_posix_memalign(void** memory, std::size_t alignment, std::size_t size);
void* __real__Znwm(std::size_t size);

int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t size) {
  ++calls;
  return __real_posix_memalign(memory, alignment, size);
}

void* __wrap__Znwm(std::size_t size) {
  ++calls;
  return __real__Znwm(size);
}
}
// NOLINTEND(readability-identifier-naming)
