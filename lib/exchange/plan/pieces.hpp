#pragma once

#include "stream.hpp"

// How a stream is cut into pieces. Every size that was found by measuring is here.
namespace typeflat::detail::exchanging {

struct Tuning {
  /// Through shared memory, a piece is still in the sender's cache when the receiver takes it.
  int64_t shared_piece = 32 << 10;
  int64_t shared_slots = 8;
  /// A message must be long enough to hide its handshake.
  int64_t message_piece = 256 << 10;
  int64_t message_slots = 4;
  /// The scratch of a rank's copy to itself stays in the first-level cache.
  int64_t own_piece = 16 << 10;
  /// Below this, the cost of a piece outweighs what pipelining gains.
  int64_t smallest_piece = 8 << 10;
  /// For transposes, and for runs that are sent in place.
  int64_t largest_piece = 2 << 20;
  /// For all that a rank sends, and again for all that it receives, unless the pieces would get too small.
  int64_t budget = 8 << 20;
  bool shares_memory = true;
};
const Tuning& tuned();

/// What one end of a stream needs the other to know.
struct Wishes {
  int64_t room;  ///< The stream's share of its rank's budget.
  int64_t least_piece;
  int64_t run_length;

  static Wishes of(const Stream& stream, int64_t peers, const Tuning& tuning);
};

/// At most `slots` pieces of `size` bytes are under way at a time.
struct Pieces {
  int64_t size;
  int64_t slots;
};

Pieces shared_pieces(int64_t bytes, const Wishes& sender, const Wishes& receiver, const Tuning& tuning);
Pieces message_pieces(int64_t bytes, const Wishes& sender, const Wishes& receiver, const Tuning& tuning);

inline constexpr int64_t line_size = 64;
constexpr int64_t in_whole_lines(int64_t bytes) { return divide_up(bytes, line_size) * line_size; }

}  // namespace typeflat::detail::exchanging
