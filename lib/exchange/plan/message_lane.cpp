#include "message_lane.hpp"

#include "host.hpp"
#include "tags.hpp"

// A void piece is an empty message.
namespace typeflat::detail::exchanging {
namespace {

class MessageLane final : public Lane {
 public:
  MessageLane(Stream stream, Direction direction, int peer, Pieces pieces, MPI_Comm comm)
      : Lane(std::move(stream), direction, peer),
        pieces_(pieces),
        comm_(comm),
        slots_(as_size(pieces.slots)) {
    if (!pieces.are_in_place) staging_.make_room(staging_size());
    for (int64_t begin = 0; pieces.are_in_place && begin < size_; begin = end_of(begin))
      types_.push_back(to_datatype(stream_.bytes_at(begin, end_of(begin))));
  }

  void begin(const Run& run) override {
    done_ = posted_ = in_first_slot_ = 0;
    while (direction_ == Unpack && can_post()) post_receive(run);
  }

  /// Many pieces in a row keep the network stack on one job, which is quicker than taking turns.
  bool advance(Run& run) override {
    const int64_t before = posted_ + done_;
    if (direction_ == Unpack) {
      while (!is_done() && finish_receive(run)) {
      }
    } else {
      finish_sends();
      while (can_post()) {
        post_send(run);
        if (posted_ == end_of(done_)) finish_sends();
      }
    }
    return posted_ + done_ != before;
  }

 private:
  struct Place {
    std::byte* start;
    int count;
    MPI_Datatype type;
  };
  struct Slot {
    MPI_Request request = MPI_REQUEST_NULL;
    bool is_staged = false;
  };

  [[nodiscard]] int64_t window() const { return pieces_.slots * pieces_.size; }
  [[nodiscard]] int64_t staging_size() const { return pieces_.slots * in_whole_lines(pieces_.size); }
  [[nodiscard]] bool can_post() const { return posted_ < size_ && posted_ - done_ < window(); }
  [[nodiscard]] int64_t end_of(int64_t begin) const { return std::min(begin + pieces_.size, size_); }
  [[nodiscard]] int64_t index_of(int64_t begin) const {
    return (begin - in_first_slot_) / pieces_.size % pieces_.slots;
  }
  Slot& slot_of(int64_t begin) { return slots_[as_size(index_of(begin))]; }
  std::byte* staging_of(int64_t begin) {
    return staging_.data() + (index_of(begin) * in_whole_lines(pieces_.size));
  }

  /// Where the next piece is sent from or received into.
  Place place_next(const Run& run) {
    const int bytes = static_cast<int>(end_of(posted_) - posted_);
    bool& is_staged = slot_of(posted_).is_staged = false;
    if (!run.is_void) {
      if (std::byte* const start = stream_.in_place(posted_, end_of(posted_)))
        return {start, bytes, MPI_BYTE};
      if (!types_.empty()) return {stream_.buffer(), 1, types_[as_size(posted_ / pieces_.size)].get()};
    }
    if (run.is_void && direction_ == Pack) return {nullptr, 0, MPI_BYTE};
    is_staged = true;
    staging_.make_room(staging_size());  // Pieces in place need it only in a run that has failed.
    return {staging_of(posted_), bytes, MPI_BYTE};
  }

  void post_send(const Run& run) {
    const auto [start, count, type] = place_next(run);
    Slot& slot = slot_of(posted_);
    if (slot.is_staged) stream_.copy(Pack, start, posted_, end_of(posted_));
    // A host takes any number of short messages at once, so now and then one waits for its receive.
    const bool is_paced = posted_ % window() == 0 && size_ - posted_ > window();
    const auto send = is_paced ? MPI_Issend : MPI_Isend;
    check(send(start, count, type, peer_, PieceTag, comm_, &slot.request), "MPI_Isend");
    posted_ = end_of(posted_);
  }

  void post_receive(const Run& run) {
    const auto [start, count, type] = place_next(run);
    check(MPI_Irecv(start, count, type, peer_, PieceTag, comm_, &slot_of(posted_).request), "MPI_Irecv");
    posted_ = end_of(posted_);
  }

  bool is_oldest_complete(MPI_Status* status) {
    int is_complete = 0;
    check(MPI_Test(&slot_of(done_).request, &is_complete, status), "MPI_Test");
    return is_complete != 0;
  }

  /// Where the host takes each piece at once, all are packed into the same slot, which stays in the cache.
  void finish_sends() {
    while (done_ < posted_ && is_oldest_complete(MPI_STATUS_IGNORE)) done_ = end_of(done_);
    if (done_ == posted_) in_first_slot_ = posted_;
  }

  bool finish_receive(Run& run) {
    MPI_Status status;
    if (!may_store() || !is_oldest_complete(&status)) return false;
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes == 0) {
      run.void_sender = peer_;
    } else if (slot_of(done_).is_staged && !run.is_void) {
      stream_.copy(Unpack, staging_of(done_), done_, end_of(done_));
    }
    done_ = end_of(done_);
    if (can_post()) post_receive(run);
    return true;
  }

  Pieces pieces_;
  MPI_Comm comm_;
  std::vector<Slot> slots_;
  std::vector<Datatype> types_;  ///< Of each piece, if they are in place.
  Array<std::byte> staging_;
  int64_t posted_ = 0;
  int64_t in_first_slot_ = 0;  ///< The position from which pieces take the slots in turn.
};

}  // namespace

std::unique_ptr<Lane> message_lane(Stream stream, Direction direction, int peer, Pieces pieces,
                                   MPI_Comm comm) {
  return std::make_unique<MessageLane>(std::move(stream), direction, peer, pieces, comm);
}

}  // namespace typeflat::detail::exchanging
