#pragma once

#include <cstring>

#include "check.hpp"

// Cache lines that pass between cores.
namespace typeflat::detail::exchanging {

inline constexpr int64_t line_size = 64;
constexpr int64_t in_whole_lines(int64_t bytes) { return divide_up(bytes, line_size) * line_size; }

/// Asks for all the lines at once, where the accesses would ask for a few at a time.
inline void fetch_to_read(const std::byte* first, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i += line_size) __builtin_prefetch(first + i);
}

#ifdef __x86_64__

inline void fetch_to_write(const std::byte* first, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i += line_size) asm volatile("prefetchw %0" : : "m"(first[i]));
}

/// Takes the lines from other cores without fetching what they held, which `memcpy` does only for some sizes.
inline void overwrite_lines(std::byte* to, const std::byte* from, int64_t bytes) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

inline void pause_polling() { __builtin_ia32_pause(); }

#else

inline void fetch_to_write(const std::byte* first, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i += line_size) __builtin_prefetch(first + i, 1);
}

inline void overwrite_lines(std::byte* to, const std::byte* from, int64_t bytes) {
  std::memcpy(to, from, as_size(bytes));
}

inline void pause_polling() { asm volatile("yield"); }

#endif

}  // namespace typeflat::detail::exchanging
