#include <cstring>
#include <thread>

#include "allocations.hpp"
#include "memory.hpp"
#include "sample.hpp"
#include "tuned.hpp"

namespace typeflat::test {
namespace {

/// Pieces so small that they cut elements and fill every ring, and ranks that reach no shared memory.
Tuning random_tuning(Random& random) {
  Tuning tuning;
  if (!random.one_in(4)) {
    tuning.shared_piece = random.pick<int64_t>({130, 1001, 9000});
    tuning.message_piece = random.between(200, 9000);
    tuning.in_place_piece = random.between(500, 20000);
    tuning.long_run = random.pick<int64_t>({1, 16, 256});
    tuning.own_piece = random.between(1, 5000);
    tuning.largest_piece = random.between(100, 20000);
    tuning.smallest_piece = 100;
    tuning.shared_slots = random.between(2, 5);
    tuning.message_slots = random.between(2, 5);
  }
  const int64_t ranks_apart = random.one_in(2) ? random.between(0, 127) : 0;
  tuning.shares_memory = ((ranks_apart >> (world_rank() % 7)) & 1) == 0;
  return tuning;
}

/// A plan of which every rank draws the whole, with the model of what it does to this rank.
class DrawnPlan {
 public:
  explicit DrawnPlan(Random& random) {
    Transfers transfers;
    for (int64_t left = random.between(0, 4 + (2 * world_size())); left > 0; --left)
      draw_pair(random, transfers);
    plan = std::make_unique<Exchange>(tuned_plan(transfers, random_tuning(random)));
  }

  /// Gives the buffers new contents, and works out what the destination must become.
  void prepare(int64_t seed) {
    source = source_of(world_rank(), seed);
    expected = destination = Random(seed - world_rank() - 1).bytes(destination_size_);
    for (const Arrival& arrival : arrivals_) {
      const Bytes packed = gather(source_of(arrival.sender, seed).data(), arrival.from);
      if (arrival.summed.empty()) scatter(packed, expected.data(), arrival.to);
      for (const std::byte* value = packed.data(); const auto& [offset, element] : arrival.summed) {
        std::array<std::uint64_t, 2> terms{};
        std::memcpy(terms.data(), &expected[at(offset)], element.size);
        std::memcpy(&terms[1], std::exchange(value, value + element.size), element.size);
        terms[0] += terms[1];
        std::memcpy(&expected[at(offset)], terms.data(), element.size);
      }
    }
  }

  std::unique_ptr<Exchange> plan;
  Bytes source;
  Bytes destination;
  Bytes expected;

 private:
  struct Arrival {
    int sender;
    Numbers from;
    Numbers to;
    std::vector<Typemap::Entry> summed;
  };

  [[nodiscard]] Bytes source_of(int rank, int64_t seed) const {
    return Random(seed + rank).bytes(source_size_);
  }

  static std::pair<int64_t, int64_t> bounds_of(const Numbers& offsets) {
    if (offsets.empty()) return {0, 0};
    return {std::ranges::min(offsets), std::ranges::max(offsets) + 1};
  }

  void draw_pair(Random& random, Transfers& transfers) {
    const auto sender = static_cast<int>(random.between(0, world_size() - 1));
    const auto receiver = static_cast<int>(random.between(0, world_size() - 1));
    const bool sums = random.one_in(3);
    const Sample in(random,
                    sums ? Variety{{Basic::Int8, Basic::Short, Basic::Int, Basic::Int64}} : Variety{});
    if (!sums && has_repeats(in.offsets)) return;

    // The sender has the same type, or another cut to the same size.
    const Sample other(random);
    const bool is_alike = other.size < in.size || random.one_in(4);
    Arrival arrival{sender, is_alike ? in.offsets : other.offsets, in.offsets, {}};
    arrival.from.resize(at(in.size));
    Transfer send{receiver, in.layout, in.count};
    if (!is_alike) send = {receiver, contiguous(other.count, other.layout).slice(0, in.size)};
    if (random.one_in(5)) {
      send = {receiver, MPI_BYTE, in.size};
      for (int64_t offset = 0; int64_t& place : arrival.from) place = offset++;
    }
    const auto [first_sent, end_sent] = bounds_of(arrival.from);
    send.offset = random.between(0, 70) - first_sent;
    source_size_ = std::max(source_size_, send.offset + end_sent);
    for (int64_t& place : arrival.from) place += send.offset;
    if (sender == world_rank()) transfers.sends.push_back(send);

    const auto [first, end] = bounds_of(in.offsets);
    const int64_t offset = destination_size_ + random.between(0, 70) - first;
    if (receiver != world_rank()) return;
    destination_size_ = offset + end;
    for (int64_t& place : arrival.to) place += offset;
    if (sums) arrival.summed = in.map.entries;
    for (Typemap::Entry& entry : arrival.summed) entry.offset += offset;
    transfers.receives.push_back({sender, in.layout, in.count, offset, sums ? Op::Sum : Op::Replace});
    arrivals_.push_back(std::move(arrival));
  }

  int64_t source_size_ = 1;
  int64_t destination_size_ = 1;
  std::vector<Arrival> arrivals_;
};

Exchange shift_of(const Layout& type, bool shares_memory) {
  return tuned_plan({{{next_rank(), type}}, {{previous_rank(), type}}}, {.shares_memory = shares_memory});
}

TEST_CASE("random plans agree with the model, several at once and beside other messages", "[random]") {
  for (const int64_t seed : seeds(world_size() <= 2 ? 30 : 5)) {
    INFO("seed " << seed);
    Random random(seed);
    Random own(seed + (1000 * int64_t{world_rank()}));
    std::array plans{DrawnPlan(random), DrawnPlan(random), DrawnPlan(random)};
    for (int64_t round = 0; round < 3; ++round) {
      for (DrawnPlan& drawn : plans) drawn.prepare(random.between(100, 1 << 30));
      const int sent = world_rank();
      int received = -1;
      std::array<MPI_Request, 2> requests{};
      MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests.data());
      Numbers order{0, 1, 2};
      own.shuffle(order);
      const int64_t allocated = allocations();
      for (const int64_t i : order)
        plans[at(i)].plan->start(plans[at(i)].source.data(), plans[at(i)].destination.data());
      MPI_Isend(&sent, 1, MPI_INT, next_rank(), 0, MPI_COMM_WORLD, &requests[1]);
      own.shuffle(order);
      for (const int64_t i : order) {
        if (own.one_in(3)) {
          while (!plans[at(i)].plan->test()) std::this_thread::yield();
        }
        plans[at(i)].plan->wait();
      }
      const int64_t allocated_in_runs = allocations() - allocated;
      MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
      CHECK(allocated_in_runs == 0);
      CHECK(received == previous_rank());
      for (const DrawnPlan& drawn : plans) CHECK(same(drawn.destination, drawn.expected));
    }
  }
}

TEST_CASE("the count of allocations sees the library's") {
  const int64_t before = allocations();
  const detail::Array<int> array(1);
  CHECK(allocations() == before + 1);
  const Layout made = vector(3, 1, 2, Layout::of<int>());
  CHECK(allocations() > before + 1);
}

TEST_CASE("sums from several ranks meet in the same order in every run", "[random]") {
  const bool shares_memory = GENERATE(true, false);
  constexpr int64_t count = 40000;
  Transfers transfers{{{0, MPI_FLOAT, count}}, {}};
  for (int rank = 0; world_rank() == 0 && rank < world_size(); ++rank)
    transfers.receives.push_back({rank, MPI_FLOAT, count, 0, Op::Sum});
  Exchange plan = tuned_plan(transfers, {.shares_memory = shares_memory});
  Random random(world_rank());
  std::vector<float> terms(count);
  for (float& term : terms) term = 1.0F / static_cast<float>(random.between(1, 1000));
  terms.back() = 1;
  std::vector<float> first;
  for (int late = 0; late < world_size(); ++late) {
    std::vector<float> sums(count);
    if (late == world_rank()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    plan.run(terms.data(), sums.data());
    if (late == 0) first = sums;
    CHECK((sums == first));
    CHECK(sums.back() == static_cast<float>(world_rank() == 0 ? world_size() : 0));
  }
}

TEST_CASE("a large exchange takes little memory", "[2]") {
  const bool shares_memory = GENERATE(true, false);
  const int64_t run = GENERATE(8, 4096);
  constexpr int64_t size = 24 << 20;
  const Layout type = hvector(size / run, run, run + 8, Layout(Basic::Byte));
  const Bytes source(at(type.extent()), static_cast<std::byte>(world_rank() + 1));
  Bytes destination(source.size());
  const auto pages_in_use = [] {
    std::array<int64_t, 2> pages{};
    std::ifstream("/proc/self/statm") >> pages[0] >> pages[1];
    return pages[1];
  };
  const int64_t before = pages_in_use();
  Exchange plan = shift_of(type, shares_memory);
  plan.run(source.data(), destination.data());
  CHECK((pages_in_use() - before) * getpagesize() < size / 2);
  CHECK(std::ranges::count(destination, static_cast<std::byte>(previous_rank() + 1)) == size);
}

TEST_CASE("a wait keeps the program's own messages moving", "[2]") {
  Exchange plan = shift_of(Layout::of<int>(), true);
  // Without a rendezvous that needs the receiver, the send would be over at once.
  Bytes message(1 << 20, static_cast<std::byte>(world_rank()));
  const int size = static_cast<int>(message.size());
  MPI_Request request = MPI_REQUEST_NULL;
  if (world_rank() == 0) MPI_Irecv(message.data(), size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
  if (world_rank() == 1) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    MPI_Ssend(message.data(), size, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  }
  const int sent = world_rank();
  int received = -1;
  plan.run(&sent, &received);
  MPI_Wait(&request, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  CHECK(received == previous_rank());
  CHECK(message.back() == std::byte{1});
}

TEST_CASE("threads run a plan each", "[threads]") {
  constexpr int count = 200000;
  const Layout type = vector(count / 2, 1, 2, Layout::of<int>());
  std::array plans{shift_of(type, true), shift_of(type, true)};
  std::array<int, 2> wrong{};
  const auto work = [&](std::size_t i) {
    for (int round = 0; round < 5; ++round) {
      const Ints source(count, round + world_rank());
      Ints destination(count, -1);
      plans[i].start(source.data(), destination.data());
      plans[i].wait();
      if (std::ranges::count(destination, round + previous_rank()) != count / 2) ++wrong[i];
    }
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  CHECK(wrong == std::array{0, 0});
}

TEST_CASE("a null buffer is MPI_BOTTOM") {
  const bool shares_memory = GENERATE(true, false);
  const Ints source = counting(60000, world_rank());
  Ints destination(source.size(), -1);
  const Layout type = vector(200, 200, 300, Layout::of<int>());
  const auto address = [](const Ints& values) { return reinterpret_cast<std::intptr_t>(values.data()); };
  tuned_plan({{{next_rank(), type, 1, address(source)}, {MPI_PROC_NULL, type}},
              {{previous_rank(), type, 1, address(destination)}}},
             {.shares_memory = shares_memory})
      .run(nullptr);
  CHECK(destination[59899] == 59899 + previous_rank());
  CHECK(destination[200] == -1);
}

}  // namespace
}  // namespace typeflat::test
