#include <cstring>

#include "catch.hpp"
#include "sample.hpp"

// A large or much-used copy tries each of its manners on a share of the work, so enough calls meet them all.
namespace typeflat::test {
namespace {

/// Packs and unpacks new values `calls` times, with the packed bytes at an odd address between two margins.
void check_calls(Random& random, const Layout& layout, int calls) {
  INFO(layout.describe());
  constexpr int64_t margin = 77;
  Bytes memory(at(layout.true_upper_bound()));
  Bytes expected(memory.size());
  Bytes found(at(layout.size() + (2 * margin)));
  Bytes values(found.size());
  const auto inside = [&](Bytes& buffer) { return std::span(buffer).subspan(margin, at(layout.size())); };
  for (int call = 0; call < calls; ++call) {
    random.fill(inside(values));
    const std::byte* next = inside(values).data();
    for (const auto [offset, length] : layout.segments())
      std::memcpy(&expected[at(offset)], std::exchange(next, next + length), at(length));
    unpack(layout, inside(values), memory.data(), 1);
    REQUIRE(std::memcmp(memory.data(), expected.data(), memory.size()) == 0);
    pack(layout, memory.data(), 1, inside(found));
    REQUIRE(std::memcmp(found.data(), values.data(), found.size()) == 0);
  }
}

Layout byte_runs(int64_t count, int64_t length, int64_t stride) {
  return hvector(count, length, stride, Layout(Basic::Byte));
}

Layout ragged_runs(Random& random, int64_t size, int64_t longest) {
  List list;
  for (int64_t end = 0; size > 0; end = list.back().offset + list.back().length, size -= list.back().length)
    list.push_back({end + random.between(1, 9), random.between(1, random.one_in(5000) ? 20000 : longest)});
  return from_segments(list);
}

TEST_CASE("runs that crowd the cache sets are right at every pace", "[kernels]") {
  Random random(seeds(1).front());
  for (const int64_t length : {1, 4, 8, 11, 16, 44, 200})
    check_calls(random, byte_runs(1003, length, 256), 80);
}

TEST_CASE("transposes are right in every manner", "[kernels]") {
  Random random(seeds(1).front());
  for (const auto& [item, pitch] : {std::pair(4, 2044), {16, 2064}, {24, 2048}})
    check_calls(random, hvector(2040 / item, 1, item, byte_runs(401, item, pitch)), 16);
}

TEST_CASE("copies that flood the caches are right when they stream", "[kernels]") {
  constexpr int64_t size = 25 << 20;  // More than half of the largest cache that counts.
  Random random(seeds(1).front());
  check_calls(random, hvector(size / 15000, 1, 18007, byte_runs(300, 50, 60)), 1);
  check_calls(random, byte_runs(size / 1501, 1501, 1510), 1);
  check_calls(random, ragged_runs(random, size, 200), 1);
}

TEST_CASE("long ragged lists keep the order of their stores", "[kernels]") {
  Random random(seeds(1).front());
  check_calls(random, ragged_runs(random, 200000, 40), 2);
  List overlapping;
  Numbers offsets;
  while (overlapping.size() < 5000) {
    const Segment run = overlapping.emplace_back(Segment{random.between(0, 3000), random.between(1, 40)});
    for (int64_t i = 0; i < run.length; ++i) offsets.push_back(run.offset + i);
  }
  const Layout layout = from_segments(overlapping);
  const Guarded memory(random, offsets);
  const Guarded packed(random, layout.size());
  const Bytes unpacked = memory.snapshot_after(packed.bytes(), offsets);
  unpack(layout, packed.span(), memory.base(), 1);
  REQUIRE(same(memory.snapshot(), unpacked));
  pack(layout, memory.base(), 1, packed.span());
  REQUIRE(same(packed.bytes(), gather(memory.base(), offsets)));
}

}  // namespace
}  // namespace typeflat::test
