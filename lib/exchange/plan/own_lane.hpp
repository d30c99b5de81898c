#pragma once

#include "lane.hpp"

namespace typeflat::detail::exchanging {

/// From a rank to itself: Layout to Layout. The items of the two streams have the same sizes.
std::unique_ptr<Lane> own_lane(Stream sent, Stream received, int rank, const Tuning& tuning);

}  // namespace typeflat::detail::exchanging
