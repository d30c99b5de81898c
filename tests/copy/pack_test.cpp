#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "catch.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("pack and unpack match the model and touch nothing else", "[kernels]") {
  for (const int64_t seed : seeds(1500)) {
    Random random(seed);
    const Sample s(random);
    INFO("seed " << seed << ": " << s.count << " x " << s.recipe << '\n' << s.layout.describe());
    const Guarded memory(random, s.offsets);
    const Guarded packed(random, s.size);
    const Bytes unpacked = memory.snapshot_after(packed.bytes(), s.offsets);
    REQUIRE(unpack(s.layout, packed.span(), memory.base(), s.count) == s.size);
    REQUIRE(same(memory.snapshot(), unpacked));
    random.fill(packed.span());
    REQUIRE(pack(s.layout, memory.base(), s.count, packed.span()) == s.size);
    REQUIRE(same(packed.bytes(), gather(memory.base(), s.offsets)));
  }
}

TEST_CASE("any byte range packs and unpacks", "[kernels]") {
  for (const int64_t seed : seeds(600)) {
    Random random(seed);
    const Sample s(random);
    const Guarded memory(random, s.offsets);
    for (int64_t position = 0; position < s.size;) {
      const int64_t room = random.between(1, random.one_in(3) ? 20 : s.size);
      const int64_t size = std::min(room, s.size - position);
      INFO("seed " << seed << ": " << s.count << " x " << s.recipe << ", " << size << " bytes from "
                   << position);
      const Numbers offsets(s.offsets.begin() + position, s.offsets.begin() + position + size);
      const Guarded packed(random, room);
      Bytes expected = packed.bytes();
      const Bytes unpacked = memory.snapshot_after({expected.begin(), expected.begin() + size}, offsets);
      REQUIRE(unpack_from(position, s.layout, packed.span(), memory.base(), s.count) == size);
      REQUIRE(same(memory.snapshot(), unpacked));
      random.fill(packed.span().first(at(size)));
      std::ranges::copy(gather(memory.base(), offsets), expected.begin());
      REQUIRE(pack_from(position, s.layout, memory.base(), s.count, packed.span()) == size);
      REQUIRE(same(packed.bytes(), expected));
      position += size;
    }
  }
}

/// Packs and unpacks about 40 MiB of memory, which is enough for plans to prefetch.
void check_large(Random& random, const Layout& layout, Threads threads) {
  const int64_t count = std::max<int64_t>((int64_t{40} << 20) / layout.extent(), 1);
  const Layout all = contiguous(count, layout);
  const int64_t origin = std::max<int64_t>(-all.true_lower_bound(), 0);
  Bytes memory = random.bytes(origin + all.true_upper_bound());
  Bytes expected(memory.size());
  Bytes gathered(at(all.size()));
  std::byte* next = gathered.data();
  for (const auto [offset, length] : all.segments()) {
    std::memcpy(&expected[at(origin + offset)], &memory[at(origin + offset)], at(length));
    next = std::copy_n(&memory[at(origin + offset)], length, next);
  }
  Bytes packed(gathered.size());
  pack(layout, &memory[at(origin)], count, packed, threads);
  REQUIRE(same(packed, gathered));
  std::memset(memory.data(), 0, memory.size());
  unpack(layout, packed, &memory[at(origin)], count, threads);
  REQUIRE(same(memory, expected));
}

TEST_CASE("large copies are right with one thread and with several", "[kernels]") {
  const Threads threads{GENERATE(1, 3)};
  for (const int64_t seed : seeds(12)) {
    Random random(seed);
    const Recipe recipe = random_workload(random, {.awkward = false});
    const Layout one = layout_of(recipe);
    const Layout layout = resized(one, 0, one.true_upper_bound() + random.between(0, 9));
    INFO("seed " << seed << ": " << recipe);
    if (!layout.is_overlapping()) check_large(random, layout, threads);
  }
}

TEST_CASE("large dense lists and backward loops are right", "[kernels]") {
  Random random(seeds(1).front());
  check_large(random, hvector(1 << 20, 12, -20, Layout(Basic::Byte)), {3});
  for (const int64_t longest : {12, 60}) {
    List list;
    for (int64_t end = 0; end < 21 << 20; end = list.back().offset + list.back().length)
      list.push_back({end + random.between(1, longest), random.between(1, longest)});
    check_large(random, from_segments(list), {3});
  }
}

TEST_CASE("lists reach beyond 32-bit offsets", "[kernels]") {
  constexpr int64_t far = int64_t{5} << 30;
  void* const memory =
      mmap(nullptr, far + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  const Layout layout = from_segments(List{{far, 2}, {7, 1}, {far / 2, 3}});
  const Bytes values = from_hex("010203040506");
  unpack(layout, values, memory, 1);
  CHECK(
      same(gather(static_cast<std::byte*>(memory), {far, far + 1, 7, far / 2, (far / 2) + 1, (far / 2) + 2}),
           values));
  Bytes packed(6);
  pack(layout, memory, 1, packed);
  CHECK(same(packed, values));
  munmap(memory, far + 4096);
}

// A kernel that stored a gap's old value back would undo the other thread's latest store.
TEST_CASE("two threads unpack into each other's gaps", "[kernels]") {
  const int64_t family = GENERATE(0, 1, 2, 3, 4, 5, 6);
  Random random(family);
  std::array<List, 2> lists;
  for (int64_t offset = 0, turn = 0; offset < 1024; ++turn) {
    const int64_t length =
        Numbers{1, 4, 8, 3 + (turn % 4), 24, random.between(1, 6), random.between(1, 60)}[at(family)];
    lists[at(turn % 2)].push_back({offset, length});
    offset += length;
  }
  Bytes shared(2048);
  std::atomic<int> lost = 0;
  std::atomic<int> finished = 0;
  const auto keep_unpacking = [&](const List& list) {
    const Layout layout = from_segments(list);
    Bytes values(at(layout.size()));
    Bytes found(values.size());
    for (int round = 1; finished < 2; ++round) {
      std::memset(values.data(), round, values.size());
      unpack(layout, values, shared.data(), 1);
      pack(layout, shared.data(), 1, found);
      if (std::memcmp(found.data(), values.data(), values.size()) != 0) ++lost;
      if (round == 10000) ++finished;
    }
  };
  std::thread other(keep_unpacking, lists[1]);
  keep_unpacking(lists[0]);
  other.join();
  CHECK(lost == 0);
}

TEST_CASE("a bad call writes nothing") {
  const Layout layout = vector(4, 1, 2, Layout::of<int>());
  const Bytes before(32, std::byte{7});
  Bytes memory = before;
  Bytes packed = before;
  const Bytes zeros(32);
  CHECK_ERROR(pack(layout, zeros.data(), 1, std::span(packed).first(10)), Truncate,
              "it has 10 bytes and the data takes 16");
  CHECK_ERROR(unpack(layout, std::span(zeros).first(8), memory.data(), 1), Truncate, "it has 8 bytes");
  CHECK_ERROR(pack(layout, zeros.data(), -1, packed), Count, "count is negative: -1");
  CHECK_ERROR(pack(layout, zeros.data(), INT64_MAX / 8, packed), ValueTooLarge, "overflow");
  CHECK_ERROR(pack(layout, nullptr, 1, packed), Buffer, "source is null");
  CHECK_ERROR(unpack(subarray({100000}, {2}, {5000}, Layout::of<int>()), zeros, nullptr, 1), Buffer,
              "destination is null");
  CHECK_ERROR(pack(layout, zeros.data(), 1, {static_cast<std::byte*>(nullptr), 16}), Buffer,
              "packed buffer is null");
  CHECK_ERROR(pack_from(17, layout, zeros.data(), 1, packed), Arg, "position 17");
  CHECK_ERROR(pack(layout, zeros.data(), 1, packed, {0}), Arg, "threads.count");
  CHECK(same(memory, before));
  CHECK(same(packed, before));
  CHECK(pack(layout, nullptr, 0, {}) == 0);
}

}  // namespace
}  // namespace typeflat::test
