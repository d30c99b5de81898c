#pragma once

#include "lane.hpp"
#include "shared_memory.hpp"

// Within a node: the sender packs into a ring of slots in shared memory while the receiver unpacks from it.
namespace typeflat::detail::exchanging {

int64_t ring_size(Pieces pieces);

/// One end of the ring at `offset` in `memory`, which starts out zeroed.
std::unique_ptr<Lane> ring_lane(Stream stream, Direction direction, int peer, Pieces pieces,
                                std::shared_ptr<SharedMemory> memory, int64_t offset);

}  // namespace typeflat::detail::exchanging
