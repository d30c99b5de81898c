#include "catch.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

/// Holds a node of every kind.
Layout golden_layout() {
  const Layout runs = hindexed({1, 3}, {0, 8}, Layout::of<short>());
  const Layout listed = indexed_block(1, {0, 5, 2}, Layout::of<double>());
  return resized(hvector(1000, 1, 128, structure({1, 1}, {-8, 16}, {runs, listed})), -16, 200000).named("g");
}

TEST_CASE("format version 1 stays readable") {
  const Bytes stored = from_hex(
      "54464c54010167011f01e0b4180f04060201010200011003011a0801010103030100502f05020002003002e80703800200");
  const Layout layout = deserialize(stored);
  CHECK(layout.name() == "g");
  CHECK(layout.lower_bound() == -16);
  CHECK(layout.extent() == 200000);
  CHECK(layout.element_types() == std::vector<ElementCount>{{Basic::Short, 4000}, {Basic::Double, 3000}});
  CHECK(layout.slice(0, 34).segment_list() == List{{-8, 2}, {0, 6}, {16, 8}, {56, 8}, {32, 8}, {120, 2}});
  CHECK(same(serialize(golden_layout()), stored));
}

TEST_CASE("random Layouts survive serialising") {
  for (const int64_t seed : seeds(400)) {
    Random random(seed);
    const Sample s(random);
    INFO("seed " << seed << ": " << s.recipe);
    const Layout copy = deserialize(serialize(s.layout));
    REQUIRE(copy.segment_list(s.count) == s.map.segments());
    REQUIRE(copy.element_types() == s.layout.element_types());
    REQUIRE(vector(2, 1, 3, copy).upper_bound() == vector(2, 1, 3, s.layout).upper_bound());
  }
}

TEST_CASE("damaged bytes are refused or give a valid Layout") {
  const Bytes whole = serialize(golden_layout());
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK_ERROR(deserialize(std::span(whole).first(size)), Arg, "invalid");
  Bytes changed = whole;
  changed.push_back({});
  CHECK_ERROR(deserialize(changed), Arg, "1 bytes follow");
  changed[4] = std::byte{9};
  CHECK_ERROR(deserialize(changed), Arg, "format version 9");

  int refused = 0;
  for (const int64_t seed : seeds(3000)) {
    Random random(seed);
    changed = whole;
    changed[at(random.between(0, std::ssize(whole) - 1))] = random.bytes(1)[0];
    Layout layout;
    try {
      layout = deserialize(changed);
    } catch (const Error&) {
      ++refused;
    }
    const Layout start = layout.slice(0, std::min<int64_t>(layout.size(), 500));
    REQUIRE(std::ssize(start.segment_list()) == start.segment_count());
  }
  CHECK(refused > 1000);
}

}  // namespace
}  // namespace typeflat::test
