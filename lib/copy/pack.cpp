#include <sys/mman.h>
#include <unistd.h>

#include "buffer.hpp"
#include "parallel.hpp"

namespace typeflat {

void detail::require_address(const char* name, int64_t address) {
  constexpr int64_t beyond_any_offset = int64_t{1}
                                        << 46;  // Heaps and stacks are here, and need no system call.
  if (address >= beyond_any_offset) return;
  if (address <= 0 || msync(address_at(nullptr, address - (address % getpagesize())), 1, MS_ASYNC) != 0) {
    fail(ErrorClass::Buffer, name, " is null, and the Layout's offset ", address, " is not an address");
  }
}

namespace {

using namespace detail;

[[gnu::noinline]] void run_shares(Direction direction, const TypedBuffer buffer, std::byte* packed,
                                  int64_t position, int64_t size, Threads threads) {
  in_parallel(threads, size, [&](int64_t begin, int64_t end, int) {
    buffer.run(direction, packed + begin, position + begin, position + end);
  });
}

[[gnu::always_inline]] inline int64_t run_all(Direction direction, const TypedBuffer& buffer,
                                              std::span<const std::byte> packed, Threads threads) {
  std::byte* const start = checked_packed(packed, buffer.size());
  if (threads.count == 1) {
    buffer.run(direction, start);
  } else {
    run_shares(direction, buffer, start, 0, buffer.size(), threads);
  }
  return buffer.size();
}

int64_t run_from(int64_t position, Direction direction, const TypedBuffer& buffer,
                 std::span<const std::byte> packed, Threads threads) {
  if (position < 0 || position > buffer.size()) {
    fail(ErrorClass::Arg, "position ", position, " is outside the ", buffer.size(), " bytes of data");
  }
  const int64_t size = std::min<int64_t>(std::ssize(packed), buffer.size() - position);
  run_shares(direction, buffer, checked_packed(packed, size), position, size, threads);
  return size;
}

}  // namespace

int64_t pack(const Layout& layout, const void* source, int64_t count, std::span<std::byte> packed,
             Threads threads) {
  return run_all(Pack, {"source", layout, source, count}, packed, threads);
}

int64_t unpack(const Layout& layout, std::span<const std::byte> packed, void* destination, int64_t count,
               Threads threads) {
  return run_all(Unpack, {"destination", layout, destination, count}, packed, threads);
}

int64_t pack_from(int64_t position, const Layout& layout, const void* source, int64_t count,
                  std::span<std::byte> packed, Threads threads) {
  return run_from(position, Pack, {"source", layout, source, count}, packed, threads);
}

int64_t unpack_from(int64_t position, const Layout& layout, std::span<const std::byte> packed,
                    void* destination, int64_t count, Threads threads) {
  return run_from(position, Unpack, {"destination", layout, destination, count}, packed, threads);
}

}  // namespace typeflat
