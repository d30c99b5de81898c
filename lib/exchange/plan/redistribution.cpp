#include "redistribution.hpp"

#include "dimensions.hpp"
#include "local_array.hpp"
#include "tags.hpp"

// All ranks learn each other's bounding boxes. Where two meet, the ranks swap their sets, and each finds the
// common elements in its own buffer.
namespace typeflat {
namespace detail::exchanging {
namespace {

/// What the ranks that know the array must agree on.
struct ArrayTally {
  Alike dimensions;
  Alike shape_hash;
  auto fields() { return std::tie(dimensions, shape_hash); }
};

ArrayTally tally_of(const Holding& from, const Holding& to) {
  if (from.elements && to.elements) require_same_shape(from.elements->shape(), to.elements->shape());
  const std::optional<Selection>& known = from.elements ? from.elements : to.elements;
  if (!known) return {};
  const Shape& shape = known->shape();
  std::string text(1, shape.order() == Order::C ? 'C' : 'F');
  for (const int64_t size : shape.sizes()) text += std::to_string(size) + ' ';
  return {Alike(static_cast<int64_t>(shape.rank())),
          Alike(static_cast<int64_t>(std::hash<std::string>()(text)))};
}

/// The bounding boxes of all ranks' two Holdings.
class Outlines {
 public:
  Outlines(const Group& group, std::size_t dimensions)
      : group_(group), box_words_(1 + (2 * dimensions)), words_(2 * box_words_ * as_size(group.size())) {}

  void set_own(Direction side, const Holding& holding) {
    if (!holding.elements || holding.elements->element_count() == 0) return;
    const Box box = holding.elements->bounds();
    int64_t* word = &words_[place_of(group_.rank(), side)];
    *word++ = 1;
    for (std::size_t i = 0; i < box.rank(); ++i) {
      *word++ = box.start[i];
      *word++ = box.start[i] + box.count[i];
    }
  }

  /// Collective.
  void share() {
    if (group_.size() == 1) return;
    check(MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, words_.data(), static_cast<int>(2 * box_words_),
                        MPI_INT64_T, group_.comm()),
          "MPI_Allgather");
  }

  /// Whether this rank's box on `side` meets the other box of `rank`.
  [[nodiscard]] bool meets(Direction side, int rank) const {
    const int64_t* const own = &words_[place_of(group_.rank(), side)];
    const int64_t* const other = &words_[place_of(rank, side == Pack ? Unpack : Pack)];
    bool do_meet = own[0] != 0 && other[0] != 0;
    for (std::size_t i = 1; do_meet && i < box_words_; i += 2)
      do_meet = own[i] < other[i + 1] && other[i] < own[i + 1];
    return do_meet;
  }

 private:
  [[nodiscard]] std::size_t place_of(int rank, Direction side) const {
    return ((2 * as_size(rank)) + side) * box_words_;
  }

  const Group& group_;
  std::size_t box_words_;  ///< Whether there is a box, and its two ends in each dimension.
  Words words_;
};

/// The order of levels in a stream. Where the buffers differ in their fastest level, these two come last, so
/// that a piece is a small matrix for the sender to transpose.
Coordinates stream_order(const Share& sender, const Share& receiver, std::size_t levels) {
  if (sender.fastest < 0 || receiver.fastest < 0) return {};
  Words order;
  for (int64_t level = 0; std::cmp_less(level, levels); ++level) {
    if (level != sender.fastest && level != receiver.fastest) order.push_back(level);
  }
  order.push_back(sender.fastest);
  if (receiver.fastest != sender.fastest) order.push_back(receiver.fastest);
  return Coordinates(order);
}

/// Collective: tells `own` to the ranks that may share elements with it on `side`, and returns what they were
/// told in turn.
std::vector<Letter> tell(const Group& group, const Outlines& outlines, Direction side, const Share& own,
                         Failure& failure) {
  std::vector<Letter> letters;
  std::optional<Letter> to_self;
  failure.attempt([&] {
    if (!own.set) return;
    const Words words = own.to_words();
    for (int rank = 0; rank < group.size(); ++rank) {
      if (rank != group.rank() && outlines.meets(side, rank)) letters.push_back(letter_of(rank, words));
    }
    if (outlines.meets(side, group.rank())) to_self = letter_of(group.rank(), words);
  });
  letters = deliver(group, side == Pack ? HeldTag : WantedTag, letters, failure);
  if (to_self) failure.attempt([&] { letters.push_back(std::move(*to_self)); });
  return letters;
}

std::vector<Transfer> transfers_of(const LocalArray& array, Direction side,
                                   const std::vector<Letter>& letters, std::size_t levels) {
  std::vector<Transfer> transfers;
  for (const Letter& letter : letters) {
    const Share other = Share::from_words(words_of(letter));
    const Share& sender = side == Pack ? array.share() : other;
    const Share& receiver = side == Pack ? other : array.share();
    if (const LevelPtr common = combine(sender.set, receiver.set, Intersection))
      transfers.push_back({letter.rank, array.layout_of(common, stream_order(sender, receiver, levels))});
  }
  return transfers;
}

}  // namespace

Exchange connect_holdings(MPI_Comm comm, Failure failure, const Holding& from, const Holding& to,
                          const AnyType& type) {
  const auto group = group_for_exchange(comm);
  LocalArray source;
  LocalArray destination;
  ArrayTally array;
  failure.attempt([&] {
    array = tally_of(from, to);
    source = LocalArray("from", from, type.layout());
    destination = LocalArray("to", to, type.layout());
  });
  array = group->agree(failure, array);
  array.dimensions.require("the number of dimensions");
  if (array.shape_hash.differs())
    fail(ErrorClass::NotSame, "the array's sizes or order differ between ranks");
  const std::size_t levels = as_size(std::max<int64_t>(array.dimensions.highest.value, 0));

  std::unique_ptr<Outlines> outlines;
  group->together([&] {
    outlines = std::make_unique<Outlines>(*group, levels);
    outlines->set_own(Pack, from);
    outlines->set_own(Unpack, to);
  });
  outlines->share();
  const std::vector<Letter> held = tell(*group, *outlines, Pack, source.share(), failure);
  const std::vector<Letter> wanted = tell(*group, *outlines, Unpack, destination.share(), failure);
  Transfers transfers;
  failure.attempt([&] {
    transfers = {transfers_of(source, Pack, wanted, levels), transfers_of(destination, Unpack, held, levels)};
  });
  return connect(group, failure, transfers);
}

}  // namespace detail::exchanging

Exchange redistribution(MPI_Comm comm, const Holding& from, const Holding& to, const AnyType& type) {
  return detail::exchanging::connect_holdings(comm, {}, from, to, type);
}

}  // namespace typeflat
