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
        slots_(as_size(pieces.slots)),
        staging_(pieces.slots * in_whole_lines(pieces.size)) {}

  void begin(const Run& run) override {
    done_ = posted_ = 0;
    while (direction_ == Unpack && can_post()) post_receive(run);
  }

  bool advance(Run& run) override {
    if (direction_ == Unpack) return finish_receive(run);
    if (!can_post()) return finish_send();
    post_send(run);
    return true;
  }

 private:
  struct Slot {
    MPI_Request request = MPI_REQUEST_NULL;
    bool is_staged = false;
  };

  [[nodiscard]] bool can_post() const {
    return posted_ < size_ && posted_ - done_ < pieces_.slots * pieces_.size;
  }
  [[nodiscard]] int64_t end_of(int64_t begin) const { return std::min(begin + pieces_.size, size_); }
  [[nodiscard]] int64_t index_of(int64_t begin) const { return begin / pieces_.size % pieces_.slots; }
  Slot& slot_of(int64_t begin) { return slots_[as_size(index_of(begin))]; }
  std::byte* staging_of(int64_t begin) {
    return staging_.data() + (index_of(begin) * in_whole_lines(pieces_.size));
  }

  /// Where the next piece is sent from or received into.
  std::byte* place_next(const Run& run) {
    std::byte* const place = run.is_void ? nullptr : stream_.in_place(posted_, end_of(posted_));
    slot_of(posted_).is_staged = place == nullptr;
    return place != nullptr ? place : staging_of(posted_);
  }

  void post_send(const Run& run) {
    const int64_t end = end_of(posted_);
    std::byte* const place = place_next(run);
    Slot& slot = slot_of(posted_);
    if (slot.is_staged && !run.is_void) stream_.copy(Pack, place, posted_, end);
    // A host takes any number of short messages at once, so now and then one waits for its receive.
    const bool is_paced = index_of(posted_) == 0 && size_ - posted_ > pieces_.slots * pieces_.size;
    const auto send = is_paced ? MPI_Issend : MPI_Isend;
    const int bytes = run.is_void ? 0 : static_cast<int>(end - posted_);
    check(send(place, bytes, MPI_BYTE, peer_, PieceTag, comm_, &slot.request), "MPI_Isend");
    posted_ = end;
  }

  void post_receive(const Run& run) {
    const int64_t end = end_of(posted_);
    check(MPI_Irecv(place_next(run), static_cast<int>(end - posted_), MPI_BYTE, peer_, PieceTag, comm_,
                    &slot_of(posted_).request),
          "MPI_Irecv");
    posted_ = end;
  }

  bool is_oldest_complete(MPI_Status* status) {
    int is_complete = 0;
    check(MPI_Test(&slot_of(done_).request, &is_complete, status), "MPI_Test");
    return is_complete != 0;
  }

  bool finish_send() {
    if (!is_oldest_complete(MPI_STATUS_IGNORE)) return false;
    done_ = end_of(done_);
    return true;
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
  Array<std::byte> staging_;
  int64_t posted_ = 0;
};

}  // namespace

std::unique_ptr<Lane> message_lane(Stream stream, Direction direction, int peer, Pieces pieces,
                                   MPI_Comm comm) {
  return std::make_unique<MessageLane>(std::move(stream), direction, peer, pieces, comm);
}

}  // namespace typeflat::detail::exchanging
