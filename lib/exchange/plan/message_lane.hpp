#pragma once

#include "lane.hpp"

// Between nodes: a few pieces at a time are under way as messages. Long runs are not copied.
namespace typeflat::detail::exchanging {

std::unique_ptr<Lane> message_lane(Stream stream, Direction direction, int peer, Pieces pieces,
                                   MPI_Comm comm);

}  // namespace typeflat::detail::exchanging
