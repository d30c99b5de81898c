#pragma once

#include "check.hpp"
#include "typeflat/box.hpp"

// Checks whose errors name the dimension.
namespace typeflat::detail {

inline void require_rank(const char* name, const Coordinates& values, std::size_t rank) {
  if (values.size() != rank)
    fail(ErrorClass::Arg, name, " has ", values.size(),
         values.size() == 1 ? " dimension, not " : " dimensions, not ", rank);
}

inline void require_same_shape(const Shape& a, const Shape& b) {
  require_rank("the selection", b.sizes(), a.rank());
  for (std::size_t i = 0; i < a.rank(); ++i) {
    if (a.sizes()[i] != b.sizes()[i])
      fail(ErrorClass::Arg, "the shapes differ in dimension ", i, ": ", a.sizes()[i], " and ", b.sizes()[i]);
  }
  if (a.order() != b.order()) fail(ErrorClass::Arg, "the shapes differ in order");
}

inline int64_t count_in(std::size_t dimension, const char* name, int64_t value) {
  if (value < 0) fail(ErrorClass::Count, name, " is negative in dimension ", dimension, ": ", value);
  return value;
}

/// `a * b + c`.
inline int64_t scaled_in(std::size_t dimension, int64_t a, int64_t b, int64_t c = 0) {
  int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)) {
    fail(ErrorClass::ValueTooLarge, "overflow in dimension ", dimension, ": ", a, " * ", b, " + ", c,
         " exceeds 64 bits");
  }
  return result;
}

/// Throws unless every byte offset in the array fits in 64 bits.
inline void require_addressable(const Shape& shape, int64_t element_size) {
  if (int64_t size = 0; !__builtin_mul_overflow(shape.element_count(), element_size, &size)) return;
  for (std::size_t level = shape.rank(); level-- > 0;)
    element_size =
        scaled_in(shape.dimension_at(level), element_size, shape.sizes()[shape.dimension_at(level)]);
}

/// `values[dimension]`, or `otherwise` if `values` is empty.
inline int64_t value_or(const Coordinates& values, std::size_t dimension, int64_t otherwise) {
  return values.size() == 0 ? otherwise : values[dimension];
}

}  // namespace typeflat::detail
