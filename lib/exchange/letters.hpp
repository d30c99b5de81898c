#pragma once

#include "group.hpp"

// Messages whose size the receiver does not know.
namespace typeflat::detail {

struct Letter {
  int rank = 0;
  std::vector<std::byte> bytes;
};

/// Waits for a letter from `rank`. It is taken after a failure too, so that its sender can go on.
Letter receive_letter(const Group& group, int rank, int tag, Failure& failure);

/// Collective: delivers letters when no rank knows who writes to it, with no message between ranks that have
/// nothing to say.
std::vector<Letter> deliver(const Group& group, int tag, const std::vector<Letter>& outgoing,
                            Failure& failure);

}  // namespace typeflat::detail
