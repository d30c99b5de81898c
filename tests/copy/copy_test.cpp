#include <cstring>

#include "catch.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("copies between Layouts and between lists match the model", "[kernels]") {
  for (const int64_t seed : seeds(400)) {
    Random random(seed);
    Sample from(random);
    Sample to = random.one_in(4) ? from : Sample(random);
    if (from.size > to.size) std::swap(from, to);
    INFO("seed " << seed << ": " << from.count << " x " << from.recipe << " to " << to.count << " x "
                 << to.recipe);
    const Guarded source(random, from.offsets);
    const Guarded destination(random, to.offsets);
    const Bytes expected = destination.snapshot_after(gather(source.base(), from.offsets), to.offsets);
    if (random.one_in(3)) {
      const List from_list = from.map.segments();
      const List to_list = to.map.segments();
      ListPosition read;
      ListPosition written;
      for (int64_t left = from.size; left > 0;) {
        const int64_t limit = random.between(0, from.size);
        REQUIRE(copy(from_list, source.base(), read, to_list, destination.base(), written, limit) ==
                std::min(limit, left));
        left -= limit;
      }
      REQUIRE(read == ListPosition{from_list.size(), 0});
    } else {
      REQUIRE(copy(from.layout, source.base(), from.count, to.layout, destination.base(), to.count) ==
              from.size);
    }
    REQUIRE(same(destination.snapshot(), expected));
  }
}

TEST_CASE("fills match the model", "[kernels]") {
  for (const int64_t seed : seeds(300)) {
    Random random(seed);
    const Sample s(random);
    int64_t period = random.pick<int64_t>({1, 8, 100, 30000});
    while (s.size % period != 0) --period;
    INFO("seed " << seed << ": " << s.count << " x " << s.recipe << ", period " << period);
    const Bytes pattern = random.bytes(period);
    Bytes values(at(s.size));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = pattern[i % pattern.size()];
    const Guarded memory(random, s.offsets);
    const Bytes expected = memory.snapshot_after(values, s.offsets);
    if (period == 1) {
      fill(s.layout, memory.base(), s.count, pattern[0]);
    } else {
      fill(s.layout, memory.base(), s.count, pattern);
    }
    REQUIRE(same(memory.snapshot(), expected));
  }
}

TEST_CASE("threads share a fill and a copy") {
  constexpr int64_t n = 300000;
  const Layout byte(Basic::Byte);
  Bytes first(n * 4);
  Bytes second(n * 6);
  fill(vector(n, 3, 4, byte), first.data(), 1, from_hex("010203"), {3});
  copy(vector(n, 3, 4, byte), first.data(), 1, vector(3 * n, 1, 2, byte), second.data(), 1, {3});
  CHECK(same({second.begin(), second.begin() + 6}, from_hex("010002000300")));
  CHECK(std::equal(second.begin() + 6, second.end(), second.begin()));
}

TEST_CASE("bad copies and fills are named") {
  const Layout type = Layout::of<int>();
  const Bytes source(16, std::byte{1});
  Bytes destination(16);
  CHECK_ERROR(copy(type, source.data(), 3, type, destination.data(), 2), Truncate,
              "it has 8 bytes and the source has 12");
  CHECK_ERROR(fill(type, destination.data(), 2, Bytes(3)), Arg, "a pattern of 3 bytes does not divide the 8");
  CHECK_ERROR(fill(type, destination.data(), 2, Bytes()), Arg, "a pattern of 0 bytes");
  ListPosition read{0, 9};
  ListPosition written;
  CHECK_ERROR(copy(List{{0, 4}}, source.data(), read, List{{0, 4}}, destination.data(), written), Arg,
              "source_position");
  CHECK(same(destination, Bytes(16)));
  read = {};
  CHECK_ERROR(copy(List{{0, 4}, {8, -1}}, source.data(), read, List{{0, 9}}, destination.data(), written),
              Count, "source_list[1].length");
  CHECK(written == ListPosition{0, 4});
}

}  // namespace
}  // namespace typeflat::test
