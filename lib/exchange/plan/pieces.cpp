#include "pieces.hpp"

namespace typeflat::detail::exchanging {
namespace {

/// With fewer, the two ends would take turns.
constexpr int64_t fewest_slots = 2;
/// A stream of this many pieces has both ends at work for most of its time.
constexpr int64_t pipeline_depth = 4;

Pieces fitted(Pieces usual, int64_t bytes, const Wishes& sender, const Wishes& receiver,
              const Tuning& tuning) {
  const int64_t room = std::min(sender.room, receiver.room);
  const int64_t wanted = std::max({usual.size, sender.least_piece, receiver.least_piece});
  const int64_t size = std::min({wanted, std::max(room / fewest_slots, tuning.smallest_piece), bytes});
  return {size, std::clamp(room / size, fewest_slots, usual.slots)};
}

}  // namespace

Wishes Wishes::of(const Stream& stream, int64_t peers, const Tuning& tuning) {
  return {tuning.budget / peers, stream.least_piece(tuning.largest_piece),
          stream.combines() ? 0 : stream.run_length()};
}

Pieces shared_pieces(int64_t bytes, const Wishes& sender, const Wishes& receiver, const Tuning& tuning) {
  const int64_t share = std::max(in_whole_lines(bytes / pipeline_depth), tuning.shared_piece / 2);
  Pieces pieces =
      fitted({std::min(share, tuning.shared_piece), tuning.shared_slots}, bytes, sender, receiver, tuning);
  // Room for two runs is enough for a sender never to wait.
  pieces.slots = std::min(pieces.slots, 2 * (divide_up(bytes, pieces.size) + 1));
  return pieces;
}

Pieces message_pieces(int64_t bytes, const Wishes& sender, const Wishes& receiver, const Tuning& tuning) {
  const bool has_long_runs = std::min(sender.run_length, receiver.run_length) >= tuning.long_run;
  Pieces pieces = fitted({tuning.message_piece, tuning.message_slots}, bytes, sender, receiver, tuning);
  if (has_long_runs && bytes > tuning.message_piece)
    pieces = {std::min(bytes, tuning.in_place_piece), fewest_slots, /*are_in_place*/ true};
  pieces.slots = std::min(pieces.slots, divide_up(bytes, pieces.size));
  return pieces;
}

}  // namespace typeflat::detail::exchanging
