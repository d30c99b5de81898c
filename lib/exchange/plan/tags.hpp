#pragma once

#include <cstdint>

namespace typeflat::detail::exchanging {

/// On a plan's own communicator.
enum Tag : std::uint8_t { HeldTag, WantedTag, OrderTag, OfferTag, AnswerTag, PieceTag, UnusedTag };

}  // namespace typeflat::detail::exchanging
