#include "ring_lane.hpp"

#include <atomic>

// A ring is the count of pieces taken, and then the slots, each a stamp and a piece. Pieces are numbered from
// 1, through all runs. A stamp is the number of the slot's piece, or minus that if the piece is void.
namespace typeflat::detail::exchanging {
namespace {

/// Processors fetch cache lines in pairs, so a word that is polled gets two.
constexpr int64_t word_room = 2 * line_size;
/// A shorter piece is all latency, so its lines are fetched at once.
constexpr int64_t shortest_bulk = 4096;

int64_t slot_size(Pieces pieces) { return word_room + (divide_up(pieces.size, word_room) * word_room); }

class RingLane final : public Lane {
 public:
  RingLane(Stream stream, Direction direction, int peer, Pieces pieces, std::shared_ptr<SharedMemory> memory,
           int64_t offset)
      : Lane(std::move(stream), direction, peer),
        pieces_(pieces),
        memory_(std::move(memory)),
        ring_(memory_->data() + offset),
        slot_(ring_ + word_room),
        has_short_runs_(stream_.run_length() < shortest_bulk) {}

  [[nodiscard]] int64_t scratch_size() const override {
    return direction_ == Pack && has_short_runs_ ? pieces_.size : 0;
  }

  bool advance(Run& run) override {
    const int64_t end = std::min(done_ + pieces_.size, size_);
    const bool has_moved = direction_ == Pack ? put(run, end) : take(run, end);
    if (!has_moved) return false;
    done_ = end;
    ++number_;
    slot_ += slot_size(pieces_);
    if (slot_ == ring_ + ring_size(pieces_)) slot_ = ring_ + word_room;
    return true;
  }

 private:
  static std::atomic_ref<int64_t> word_at(std::byte* place) {
    static_assert(std::atomic_ref<int64_t>::is_always_lock_free);
    return std::atomic_ref(*reinterpret_cast<int64_t*>(place));
  }

  bool put(const Run& run, int64_t end) {
    const auto is_full = [&] { return number_ - seen_taken_ > pieces_.slots; };
    if (is_full()) seen_taken_ = word_at(ring_).load(std::memory_order_acquire);
    if (is_full()) return false;
    if (!run.is_void) fill_slot(run.scratch, end);
    word_at(slot_).store(run.is_void ? -number_ : number_, std::memory_order_release);
    return true;
  }

  /// The receiver's core still has the slot's lines, and a short store would wait for each.
  void fill_slot(std::byte* scratch, int64_t end) const {
    std::byte* const piece = slot_ + word_room;
    const bool is_bulk = end - done_ >= shortest_bulk;
    if (is_bulk && has_short_runs_) {
      stream_.copy(Pack, scratch, done_, end);
      overwrite_lines(piece, scratch, end - done_);
      return;
    }
    if (!is_bulk) fetch_to_write(piece, end - done_);
    stream_.copy(Pack, piece, done_, end);
  }

  bool take(Run& run, int64_t end) {
    const int64_t stamp = word_at(slot_).load(std::memory_order_acquire);
    if (std::abs(stamp) != number_ || !may_store()) return false;
    if (stamp < 0) {
      run.void_sender = peer_;
    } else if (!run.is_void) {
      if (end - done_ < shortest_bulk) fetch_to_read(slot_ + word_room, end - done_);
      stream_.copy(Unpack, slot_ + word_room, done_, end);
    }
    word_at(ring_).store(number_, std::memory_order_release);
    return true;
  }

  Pieces pieces_;
  std::shared_ptr<SharedMemory> memory_;
  std::byte* ring_;
  std::byte* slot_;
  bool has_short_runs_;
  int64_t number_ = 1;
  int64_t seen_taken_ = 0;
};

}  // namespace

int64_t ring_size(Pieces pieces) { return word_room + (pieces.slots * slot_size(pieces)); }

std::unique_ptr<Lane> ring_lane(Stream stream, Direction direction, int peer, Pieces pieces,
                                std::shared_ptr<SharedMemory> memory, int64_t offset) {
  return std::make_unique<RingLane>(std::move(stream), direction, peer, pieces, std::move(memory), offset);
}

}  // namespace typeflat::detail::exchanging
