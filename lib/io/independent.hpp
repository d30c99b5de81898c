#pragma once

#include "buffer.hpp"
#include "window.hpp"

namespace typeflat::detail {

/// Moves one rank's request by itself, a window at a time.
class Independent {
 public:
  Independent(Windows& windows, const Settings& settings, IoReport& report)
      : windows_(windows), settings_(settings), report_(report) {}

  /// Pack is towards the file. Returns the bytes moved, which are the first ones of the request.
  int64_t run(Direction direction, const Stretch& request, const TypedBuffer& memory, Gaps gaps);

 private:
  int64_t move_packed(Direction direction, Stretch stretch, std::byte* packed, Gaps gaps);
  int64_t move_staged(Direction direction, Stretch rest, const TypedBuffer& memory, Gaps gaps);
  int64_t move_transposed(Direction direction, const Stretch& request, const TypedBuffer& memory, Gaps gaps);

  Windows& windows_;
  const Settings& settings_;
  IoReport& report_;
  Array<std::byte> staging_;
};

}  // namespace typeflat::detail
