#pragma once

#include <cstddef>
#include <cstdint>
#include <sstream>

#include "typeflat/error.hpp"

namespace typeflat {
using std::int64_t;
}

namespace typeflat::detail {

/// Throws an Error whose message is `parts`, joined. They go by value, so that callers can keep them in
/// registers.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(
    ErrorClass error_class, Parts... parts) {  // NOLINT(performance-unnecessary-value-param)
  std::ostringstream message;
  (message << ... << parts);
  throw Error(error_class, message.str());
}

[[noreturn, gnu::cold]] inline void overflow(int64_t a, const char* operation, int64_t b) {
  fail(ErrorClass::ValueTooLarge, "overflow: a size or offset of ", a, operation, b, " exceeds 64 bits");
}

inline int64_t add(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_add_overflow(a, b, &result)) overflow(a, " + ", b);
  return result;
}

inline int64_t subtract(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_sub_overflow(a, b, &result)) overflow(a, " - ", b);
  return result;
}

inline int64_t multiply(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) overflow(a, " * ", b);
  return result;
}

inline int64_t require_count(const char* name, int64_t value) {
  if (value < 0) fail(ErrorClass::Count, name, " is negative: ", value);
  return value;
}

template <class T>
T& required(const char* name, T* pointer) {
  if (pointer == nullptr) fail(ErrorClass::Arg, name, " is null");
  return *pointer;
}

/// For `a >= 0` and `b > 0`.
constexpr int64_t divide_up(int64_t a, int64_t b) { return (a / b) + (a % b != 0 ? 1 : 0); }

/// For values known not to be negative.
constexpr std::size_t as_size(int64_t value) { return static_cast<std::size_t>(value); }

/// `buffer + offset`, also from the null buffer that `MPI_BOTTOM` is.
inline std::byte* address_at(const void* buffer, int64_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(buffer) +
                                      static_cast<std::uintptr_t>(offset));
}

}  // namespace typeflat::detail
