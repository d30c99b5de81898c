#pragma once

#include "lines.hpp"
#include "stream.hpp"

// How a stream is cut into pieces.
namespace typeflat::detail::exchanging {

struct Tuning {
  /// Through shared memory, a piece is still in the sender's cache when the receiver takes it.
  int64_t shared_piece = 64 << 10;
  int64_t shared_slots = 8;
  /// Over TCP, hosts send up to 64 KiB, header included, without a handshake. Enough of them fill any link.
  int64_t message_piece = 63 << 10;
  int64_t message_slots = 32;
  /// From this length on, hosts move runs as fast as packed data, and save a copy.
  int64_t long_run = 256;
  /// Such a piece takes no memory here, but a host may make a copy of it.
  int64_t in_place_piece = 64 << 20;
  /// The scratch of a rank's copy to itself stays in the first-level cache.
  int64_t own_piece = 16 << 10;
  /// Where the peers are so many that the budget would ask for less.
  int64_t smallest_piece = 8 << 10;
  /// For transposes.
  int64_t largest_piece = 2 << 20;
  /// For all that a rank sends, and again for all that it receives, unless the pieces would get too small.
  int64_t budget = 8 << 20;
  bool shares_memory = true;
};

/// What one end of a stream needs the other to know.
struct Wishes {
  int64_t room;  ///< The stream's share of its rank's budget.
  int64_t least_piece;
  int64_t run_length;  ///< 0 if it combines, and so cannot be received in place.

  static Wishes of(const Stream& stream, int64_t peers, const Tuning& tuning);
};

/// At most `slots` pieces of `size` bytes are under way at a time.
struct Pieces {
  int64_t size;
  int64_t slots;
  bool are_in_place = false;  ///< Whether the host moves them straight between the buffers, by datatypes.
};

Pieces shared_pieces(int64_t bytes, const Wishes& sender, const Wishes& receiver, const Tuning& tuning);
Pieces message_pieces(int64_t bytes, const Wishes& sender, const Wishes& receiver, const Tuning& tuning);

}  // namespace typeflat::detail::exchanging
