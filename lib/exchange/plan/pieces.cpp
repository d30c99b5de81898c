#include "pieces.hpp"

namespace typeflat::detail::exchanging {
namespace {

/// With fewer, the two ends would take turns.
constexpr int64_t fewest_slots = 2;
/// A stream of this many pieces has both ends at work for most of its time.
constexpr int64_t pipeline_depth = 4;
/// A shorter run is quicker to pack than to give a message of its own.
constexpr int64_t shortest_run_as_message = 64 << 10;

Pieces fitted(Pieces usual, int64_t bytes, const Wishes& sender, const Wishes& receiver,
              const Tuning& tuning) {
  const int64_t room = std::min(sender.room, receiver.room);
  const int64_t wanted = std::max({usual.size, sender.least_piece, receiver.least_piece});
  const int64_t size = std::min({wanted, std::max(room / fewest_slots, tuning.smallest_piece), bytes});
  return {size, std::clamp(room / size, fewest_slots, usual.slots)};
}

}  // namespace

const Tuning& tuned() {
  static Tuning t;
  t = {};
  const auto set = [](const char* n, int64_t& v) { if (const char* s = getenv(n)) v = atol(s); };
  set("SP", t.shared_piece); set("SS", t.shared_slots); set("MP", t.message_piece); set("MS", t.message_slots);
  set("OP", t.own_piece); set("SM", t.smallest_piece); set("LP", t.largest_piece);
  return t;
}

Wishes Wishes::of(const Stream& stream, int64_t peers, const Tuning& tuning) {
  return {tuning.budget / peers, stream.least_piece(tuning.largest_piece), stream.run_length()};
}

Pieces shared_pieces(int64_t bytes, const Wishes& sender, const Wishes& receiver, const Tuning& tuning) {
  const int64_t share = std::max(in_whole_lines(bytes / pipeline_depth), tuning.smallest_piece);
  return fitted({std::min(share, tuning.shared_piece), tuning.shared_slots}, bytes, sender, receiver, tuning);
}

Pieces message_pieces(int64_t bytes, const Wishes& sender, const Wishes& receiver, const Tuning& tuning) {
  // Pieces that are whole runs, or equal parts of them, need no copy.
  const int64_t run = std::min(sender.run_length, receiver.run_length);
  const int64_t size = run >= shortest_run_as_message ? divide_up(run, divide_up(run, tuning.largest_piece))
                                                      : tuning.message_piece;
  Pieces pieces = fitted({size, tuning.message_slots}, bytes, sender, receiver, tuning);
  pieces.slots = std::min(pieces.slots, divide_up(bytes, pieces.size));
  return pieces;
}

}  // namespace typeflat::detail::exchanging
