#include "own_lane.hpp"

#include "direct.hpp"

namespace typeflat::detail::exchanging {
namespace {

/// Smaller copies are not worth the search for shared loops.
constexpr int64_t least_for_shared_loops = 2048;
/// The other lanes get their turn after this much, where no scratch limits a piece.
constexpr int64_t unstaged_piece = 256 << 10;

class OwnLane final : public Lane {
 public:
  OwnLane(Stream sent, Stream received, int rank, const Tuning& tuning)
      : Lane(std::move(received), Unpack, rank),
        sent_(std::move(sent)),
        piece_(std::min(size_, std::max({tuning.own_piece, sent_.least_piece(tuning.largest_piece),
                                         stream_.least_piece(tuning.largest_piece)}))) {}

  [[nodiscard]] int64_t scratch_size() const override { return piece_; }

  void bind(const void* source, void* destination) override {
    sent_.bind("source", source);
    Lane::bind(source, destination);
  }

  void begin(const Run& /*run*/) override {
    done_ = 0;
    item_ = 0;
  }

  bool advance(Run& run) override {
    if (run.is_void) done_ = size_;
    for (const int64_t enough = std::min(done_ + piece_, size_); done_ < enough;) {
      const Stream::Item& to = stream_.items()[item_];
      done_ = to.begin + copy_from(done_ - to.begin, sent_.items()[item_].buffer, to, run.scratch);
      if (done_ == to.end) ++item_;
    }
    return true;
  }

 private:
  /// Returns the position that it reached.
  int64_t copy_from(int64_t begin, const TypedBuffer& from, const Stream::Item& to,
                    std::byte* scratch) const {
    const int64_t size = from.size();
    const int64_t unstaged_end = std::min(begin + std::max(piece_, unstaged_piece), size);
    if (from.is_contiguous()) {
      to.store(from.memory() + begin, begin, unstaged_end);
      return unstaged_end;
    }
    if (!to.combining && to.buffer.is_contiguous()) {
      from.run(Pack, to.buffer.memory() + begin, begin, unstaged_end);
      return unstaged_end;
    }
    const bool may_share_loops = !to.combining && begin == 0 && size >= least_for_shared_loops;
    if (may_share_loops && copy_directly(from, to.buffer)) return size;
    const int64_t end = std::min(begin + piece_, size);
    from.run(Pack, scratch, begin, end);
    to.store(scratch, begin, end);
    return end;
  }

  Stream sent_;
  int64_t piece_;
  std::size_t item_ = 0;
};

}  // namespace

std::unique_ptr<Lane> own_lane(Stream sent, Stream received, int rank, const Tuning& tuning) {
  return std::make_unique<OwnLane>(std::move(sent), std::move(received), rank, tuning);
}

}  // namespace typeflat::detail::exchanging
