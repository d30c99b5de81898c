#pragma once

#include "check.hpp"
#include "typeflat/element.hpp"

namespace typeflat::detail {

/// IEEE binary128.
#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

/// How an element's bytes are to be read.
enum class Encoding : std::uint8_t { Bytes, Text, Logical, Signed, Unsigned, Ieee, LongDouble };

struct ElementTraits {
  Encoding encoding;
  int parts;          ///< 2 for a complex number, otherwise 1.
  int alignment;      ///< In memory.
  int external_size;  ///< Bytes in external32.
};

ElementTraits traits_of(Element element);

/// `element` at its size in external32.
Element external_element(Element element);

/// Throws unless `element` names a known type at a size that it can have.
Element validated(Element element);

}  // namespace typeflat::detail
