#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "typeflat/layout.hpp"

// Copies between `count` instances of a Layout and packed bytes. No call stores to a byte outside the
// typemap. The first call on a Layout plans its kernels, and one that is used much adds faster variants once;
// other calls neither allocate nor wait. A null buffer is `MPI_BOTTOM`, and an error unless the Layout holds
// addresses. A call that throws has written nothing.
namespace typeflat {

/// The most threads that one call may use. Each gets at least 256 KiB.
struct Threads {
  int count = 1;
};

/// Returns the bytes written, `count * layout.size()`. Throws if `packed` is shorter than that.
std::int64_t pack(const Layout& layout, const void* source, std::int64_t count, std::span<std::byte> packed,
                  Threads threads = {});

/// Returns the bytes read, `count * layout.size()`. Throws if `packed` is shorter than that. A byte that is
/// selected twice gets its last value; with several threads, any of its values.
std::int64_t unpack(const Layout& layout, std::span<const std::byte> packed, void* destination,
                    std::int64_t count, Threads threads = {});

/// Packs from `position` on, which may be inside an element, until `packed` is full or the data ends.
/// Returns the bytes written: add them to `position` to resume.
std::int64_t pack_from(std::int64_t position, const Layout& layout, const void* source, std::int64_t count,
                       std::span<std::byte> packed, Threads threads = {});

/// The mirror image of `pack_from`.
std::int64_t unpack_from(std::int64_t position, const Layout& layout, std::span<const std::byte> packed,
                         void* destination, std::int64_t count, Threads threads = {});

/// The instruction set in use: "avx512vbmi", "avx512", "avx2", "neon" or "portable". Setting the environment
/// variable `TYPEFLAT_SIMD` to one of these rules out the better ones.
std::string_view simd_target();

}  // namespace typeflat
