#pragma once

#include <unistd.h>

#include "check.hpp"

namespace typeflat::detail {

/// A number, not negative, that no other job draws.
inline int64_t random_token() {
  int64_t token = 0;
  if (getentropy(&token, sizeof(token)) != 0) fail(ErrorClass::Other, "the system has no random bytes");
  return token & INT64_MAX;
}

}  // namespace typeflat::detail
