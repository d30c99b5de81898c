#include "connect.hpp"

#include <map>
#include <ranges>

#include "letters.hpp"
#include "message_lane.hpp"
#include "own_lane.hpp"
#include "ring_lane.hpp"
#include "tags.hpp"
#include "traffic.hpp"
#include "words.hpp"

// Each receiver sends an order. The sender checks it and makes an offer, and the receiver answers whether it
// reaches the sender's memory.
namespace typeflat::detail::exchanging {
namespace {

using Streams = std::map<int, Stream>;

struct Offer {
  Pieces as_messages;
  Pieces in_ring;
  int64_t ring_offset;
  SharedMemory::Ticket ticket;
};

/// One end of a stream between two ranks.
struct End {
  int peer;
  Stream stream;
  Offer offer{};
  int is_shared = 0;
  std::shared_ptr<SharedMemory> memory{};
};

Streams streams_of(const char* name, const std::vector<Transfer>& transfers, Direction direction, int ranks) {
  Streams streams;
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    const int rank = transfers[i].rank;
    if (rank == MPI_PROC_NULL) continue;
    if (rank < 0 || rank >= ranks)
      fail(ErrorClass::Arg, name, '[', i, "].rank is ", rank, ", and the communicator has ", ranks, " ranks");
    try {
      streams[rank].add(transfers[i], direction);
    } catch (const Error& error) {
      fail(error.error_class(), name, '[', i, "]: ", error.what());
    }
  }
  // As in MPI_Alltoallw, a pair with nothing to move may be listed on either side or on none.
  std::erase_if(streams, [](const auto& entry) { return entry.second.size() == 0; });
  return streams;
}

void require_match(int sender, std::span<const int64_t> sent, int receiver,
                   std::span<const int64_t> received) {
  for (std::size_t i = 0; i < std::max(sent.size(), received.size()); ++i) {
    const int64_t offered = i < sent.size() ? sent[i] : 0;
    const int64_t expected = i < received.size() ? received[i] : 0;
    if (offered == expected) continue;
    fail(ErrorClass::Truncate, "rank ", sender, " sends ", offered, " bytes to rank ", receiver,
         ", which receives ", expected, ", in transfer ", i, " between them");
  }
}

class Connection {
 public:
  Connection(const Group& group, Failure& failure, const Tuning& tuning)
      : group_(group), failure_(failure), tuning_(tuning) {}

  std::vector<std::unique_ptr<Lane>> lanes_for(const Transfers& transfers) {
    std::vector<Letter> orders;
    failure_.attempt([&] {
      sending_ = ends_of(streams_of("sends", transfers.sends, Pack, group_.size()), own_sent_);
      receiving_ = ends_of(streams_of("receives", transfers.receives, Unpack, group_.size()), own_received_);
      require_match(group_.rank(), own_sent_.sizes(), group_.rank(), own_received_.sizes());
      for (const End& end : receiving_) orders.push_back(order_for(end));
      requests_.resize(sending_.size() + receiving_.size());
    });
    // Otherwise a rank that failed would look like a mismatch to its peers.
    group_.agree(failure_);
    orders = deliver(group_, OrderTag, orders, failure_);
    failure_.attempt([&] { make_offers(orders); });
    group_.agree(failure_);

    pass(sending_, receiving_, &End::offer, OfferTag);
    failure_.attempt([&] { attach(); });
    pass(receiving_, sending_, &End::is_shared, AnswerTag);
    return make_lanes();
  }

 private:
  /// Starting with the next rank, so that not all turn to the same peer first.
  std::vector<End> ends_of(Streams streams, Stream& own) const {
    if (auto entry = streams.extract(group_.rank())) own = std::move(entry.mapped());
    std::vector<End> ends;
    for (auto& [peer, stream] : streams) ends.push_back({peer, std::move(stream)});
    std::ranges::rotate(ends, std::ranges::upper_bound(ends, group_.rank(), {}, &End::peer));
    return ends;
  }

  [[nodiscard]] Letter order_for(const End& end) const {
    const Wishes wishes = Wishes::of(end.stream, std::ssize(receiving_), tuning_);
    Words words{wishes.room, wishes.least_piece, wishes.run_length};
    words.insert(words.end(), end.stream.sizes().begin(), end.stream.sizes().end());
    return letter_of(end.peer, words);
  }

  void make_offers(const std::vector<Letter>& letters) {
    constexpr std::size_t wish_words = sizeof(Wishes) / sizeof(int64_t);
    std::map<int, Words> orders;
    for (const Letter& letter : letters) orders[letter.rank] = words_of(letter);
    int64_t rings = 0;
    for (End& end : sending_) {
      const auto order = orders.extract(end.peer);
      const Words words = order ? order.mapped() : Words(wish_words);
      require_match(group_.rank(), end.stream.sizes(), end.peer, std::span(words).subspan(wish_words));
      const Wishes own = Wishes::of(end.stream, std::ssize(sending_), tuning_);
      const Wishes other{words[0], words[1], words[2]};
      end.offer = {message_pieces(end.stream.size(), own, other, tuning_),
                   shared_pieces(end.stream.size(), own, other, tuning_),
                   rings,
                   {}};
      rings += ring_size(end.offer.in_ring);
    }
    for (const auto& [peer, words] : orders)
      require_match(group_.rank(), {}, peer, std::span(words).subspan(wish_words));
    if (rings == 0 || !tuning_.shares_memory) return;
    const std::shared_ptr<SharedMemory> memory = SharedMemory::create(rings);
    if (!memory) return;
    for (End& end : sending_) {
      end.memory = memory;
      end.offer.ticket = memory->ticket();
    }
  }

  void attach() {
    if (!tuning_.shares_memory) return;
    for (End& end : receiving_) {
      end.memory = SharedMemory::attach(end.offer.ticket);
      end.is_shared = end.memory ? 1 : 0;
    }
  }

  /// Copies `field` from each end in `from` to its other end, which is in the peer's `to`.
  template <class Value>
  void pass(std::vector<End>& from, std::vector<End>& to, Value End::* field, Tag tag) {
    MPI_Request* request = requests_.data();
    for (End& end : to)
      check(MPI_Irecv(&(end.*field), sizeof(Value), MPI_BYTE, end.peer, tag, group_.comm(), request++),
            "MPI_Irecv");
    for (End& end : from)
      check(MPI_Isend(&(end.*field), sizeof(Value), MPI_BYTE, end.peer, tag, group_.comm(), request++),
            "MPI_Isend");
    check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
          "MPI_Waitall");
  }

  std::unique_ptr<Lane> lane_for(End& end, Direction direction) const {
    if (end.is_shared == 0)
      return message_lane(std::move(end.stream), direction, end.peer, end.offer.as_messages, group_.comm());
    return ring_lane(std::move(end.stream), direction, end.peer, end.offer.in_ring, end.memory,
                     end.offer.ring_offset);
  }

  /// A rank's own copy fills the time in which its first pieces travel.
  std::vector<std::unique_ptr<Lane>> make_lanes() {
    std::vector<std::unique_ptr<Lane>> lanes;
    failure_.attempt([&] {
      for (End& end : sending_) lanes.push_back(lane_for(end, Pack));
      if (own_sent_.size() != 0)
        lanes.push_back(own_lane(std::move(own_sent_), std::move(own_received_), group_.rank(), tuning_));
      for (End& end : std::views::reverse(receiving_)) lanes.push_back(lane_for(end, Unpack));
    });
    return lanes;
  }

  const Group& group_;
  Failure& failure_;
  const Tuning& tuning_;
  std::vector<End> sending_;
  std::vector<End> receiving_;
  Stream own_sent_;
  Stream own_received_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

std::shared_ptr<const Group> group_for_exchange(MPI_Comm comm) {
  require_mpi();
  require_communicator(comm);
  int is_inter = 0;
  check(MPI_Comm_test_inter(comm, &is_inter), "MPI_Comm_test_inter");
  if (is_inter != 0) fail(ErrorClass::Comm, "an exchange cannot use an intercommunicator: merge it first");
  return std::make_shared<const Group>(comm);
}

Exchange connect(const std::shared_ptr<const Group>& group, Failure failure, const Transfers& transfers,
                 const Tuning& tuning) {
  auto lanes = Connection(*group, failure, tuning).lanes_for(transfers);
  std::unique_ptr<Traffic> traffic;
  failure.attempt([&] { traffic = std::make_unique<Traffic>(group, std::move(lanes)); });
  group->agree(failure);
  return Exchange(std::move(traffic));
}

}  // namespace typeflat::detail::exchanging
