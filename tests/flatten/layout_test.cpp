#include <algorithm>
#include <map>

#include "catch.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

const Layout& an_int() {
  static const Layout layout = Layout::of<int>();
  return layout;
}

std::string shape(const Layout& layout) { return layout.describe().substr(layout.describe().find('\n') + 1); }

TEST_CASE("random types have the model's properties") {
  for (const int64_t seed : seeds(1500)) {
    Random random(seed);
    const Sample s(random);
    const Typemap one = typemap_of(s.recipe);
    const Numbers offsets = one.offsets();
    INFO("seed " << seed << ": " << s.count << " x " << s.recipe << '\n' << s.layout.describe());
    REQUIRE(s.layout.size() == std::ssize(offsets));
    REQUIRE(s.layout.lower_bound() == one.lower);
    REQUIRE(s.layout.extent() == one.extent);
    REQUIRE(s.layout.true_lower_bound() == (offsets.empty() ? 0 : std::ranges::min(offsets)));
    REQUIRE(s.layout.true_upper_bound() == (offsets.empty() ? 0 : std::ranges::max(offsets) + 1));
    REQUIRE(s.layout.element_count() == std::ssize(one.entries));
    std::map<Basic, int64_t> counts;
    for (const auto& entry : one.entries) ++counts[entry.element.type];
    for (const auto& [element, count] : s.layout.element_types()) counts[element.type] -= count;
    REQUIRE(std::ranges::all_of(counts, [](const auto& entry) { return entry.second == 0; }));

    const List list = s.map.segments();
    REQUIRE(s.layout.segment_count(s.count) == std::ssize(list));
    REQUIRE(s.layout.segment_list(s.count) == list);
    REQUIRE(std::ranges::equal(s.layout.segments(s.count), list));
    REQUIRE(s.layout.is_contiguous(s.count) == (list.size() <= 1));
    REQUIRE(s.layout.is_monotonic(s.count) ==
            (std::ranges::adjacent_find(s.offsets, std::greater_equal()) == s.offsets.end()));
    REQUIRE(s.layout.is_overlapping(s.count) == has_repeats(s.offsets));
  }
}

TEST_CASE("batches resume from any position") {
  for (const int64_t seed : seeds(300)) {
    Random random(seed);
    const Sample s(random);
    INFO("seed " << seed << ": " << s.count << " x " << s.recipe);
    const int64_t start = random.between(0, s.size);
    const std::size_t room = at(random.between(1, 9));
    List got;
    List batch(room);
    Numbers offsets(room);
    Numbers lengths(room);
    std::vector<iovec> vectors(room);
    bool agree = true;
    for (std::array position{start, start, start};;) {
      const std::size_t n = s.layout.next_segments(position[0], batch, s.count);
      agree &= s.layout.next_segments(position[1], offsets, lengths, s.count) == n;
      agree &= s.layout.next_segments(position[2], &s, vectors, s.count) == n;
      if (n == 0) break;
      for (std::size_t i = 0; i < n; ++i) {
        const auto distance =
            reinterpret_cast<std::intptr_t>(vectors[i].iov_base) - reinterpret_cast<std::intptr_t>(&s);
        agree &= batch[i] == Segment{offsets[i], lengths[i]} && distance == offsets[i] &&
                 vectors[i].iov_len == at(lengths[i]);
        got.push_back(batch[i]);
      }
    }
    REQUIRE(agree);
    REQUIRE(got == segments_of({s.offsets.begin() + start, s.offsets.end()}));
  }
}

TEST_CASE("seeks and slices agree with the model") {
  for (const int64_t seed : seeds(600)) {
    Random random(seed);
    const Sample s(random);
    if (s.size == 0) continue;
    const Layout all = contiguous(s.count, s.layout);
    const int64_t begin = random.between(0, s.size - 1);
    const int64_t end = random.between(begin, s.size);
    INFO("seed " << seed << ": " << s.count << " x " << s.recipe << " from " << begin << " to " << end);
    REQUIRE(all.offset_at(begin) == s.offsets[at(begin)]);
    const List part = segments_of({s.offsets.begin() + begin, s.offsets.begin() + end});
    REQUIRE(all.slice(begin, end).segment_list() == part);
    REQUIRE(all.slice(begin, end).segment_count() == std::ssize(part));
    if (!all.is_monotonic()) continue;
    const int64_t lower = random.between(s.offsets.front() - 2, s.offsets.back() + 2);
    const int64_t upper = random.between(lower, s.offsets.back() + 2);
    REQUIRE(all.clip(lower, upper).segment_list() ==
            segments_of(
                {std::ranges::lower_bound(s.offsets, lower), std::ranges::lower_bound(s.offsets, upper)}));
  }
}

TEST_CASE("one pattern has one form however it is spelled") {
  const int64_t n = GENERATE(2, 3, 17, 70);
  const Layout box = subarray({9, 7, n + 3}, {5, 4, n}, {0, 0, 0}, resized(an_int(), 0, 8));
  const Layout nest = hvector(5, 1, 7 * (n + 3) * 8, hvector(4, 1, (n + 3) * 8, vector(n, 1, 2, an_int())));
  Numbers offsets;
  for (const Segment segment : box.segments()) offsets.push_back(segment.offset);
  const std::string expected = "  at 0: 5 x stride " + std::to_string(56 * (n + 3)) + " of 4 x stride " +
                               std::to_string(8 * (n + 3)) + " of " + std::to_string(n) +
                               " x stride 8 of 4 B\n";
  CHECK(shape(box) == expected);
  CHECK(shape(nest) == expected);
  CHECK(shape(hindexed_block(1, offsets, an_int())) == expected);
  CHECK(shape(from_segments(box.segment_list())) == expected);
}

TEST_CASE("strides are found despite uneven ends") {
  CHECK(shape(from_segments(contiguous(100, vector(2, 1, 2, an_int())).segment_list())) ==
        "  at 0: 3 parts\n    at 0: 4 B\n    at 8: 99 x stride 12 of 8 B\n    at 1196: 4 B\n");
  List faces = vector(100, 1, 2, an_int()).segment_list();
  for (int64_t i = 0; i < 200; ++i) faces.push_back({5000 + (24 * i), 4});
  CHECK(shape(from_segments(faces)) ==
        "  at 0: 2 parts\n    at 0: 100 x stride 8 of 4 B\n    at 5000: 200 x stride 24 of 4 B\n");
}

TEST_CASE("a trillion blocks are never expanded") {
  constexpr int64_t million = 1000000;
  const Layout layout = hvector(million, 1, 100 * million, vector(million, 1, 2, an_int()));
  CHECK(layout.segment_count() == million * million);
  CHECK(layout.offset_at(layout.size() - 4) == ((million - 1) * 100 * million) + ((million - 1) * 8));
  CHECK(layout.position_at(100 * million) == 4 * million);
  CHECK(layout.slice(6, layout.size() - 6).segment_count() == (million * million) - 2);
  CHECK(*std::ranges::next(layout.segments(3).begin(), 500) == Segment{4000, 4});
  CHECK_FALSE(contiguous(million, resized(vector(million, 1, million, an_int()), 0, 4)).is_overlapping());
  CHECK(serialize(layout).size() < 48);
  CHECK_ERROR(hindexed_block(1, {8, 4, 1}, layout).is_overlapping(), Count, "the limit is 33554432");
}

TEST_CASE("long chains and shared trees stay cheap") {
  Layout chain = an_int();
  for (int64_t i = 1; i <= 100000; ++i) {
    const Layout link(i % 3 == 0 ? Basic::Short : Basic::Int);
    chain = i % 2 == 0 ? structure({1, 1}, {0, 8 * i}, {chain, link})
                       : structure({1, 1}, {8 * i, 0}, {link, chain});
  }
  CHECK(chain.segment_count() == 100001);
  CHECK(chain.segment_list().front() == Segment{int64_t{8} * 99999, 2});
  CHECK(chain.segment_list().back() == Segment{800000, 4});

  Layout tree = an_int();
  for (int i = 0; i < 50; ++i)
    tree = structure({1, 1, 1}, {0, tree.extent() + 4, tree.extent() + 12}, {tree, Layout::of<char>(), tree});
  CHECK(tree.element_types() ==
        std::vector<ElementCount>{{Basic::Int, int64_t{1} << 50}, {Basic::Char, (int64_t{1} << 50) - 1}});
  CHECK(deserialize(serialize(tree)).segment_count() == tree.segment_count());
  std::array<std::byte, 5> start{};
  const std::array<char, 9> source{1, 2, 3, 4, 0, 0, 0, 0, 5};
  CHECK(pack_from(0, tree, source.data(), 1, start) == 5);
  CHECK(start.back() == std::byte{5});
}

TEST_CASE("a Layout describes itself") {
  const Layout particle =
      structure({3, 1, 1}, {0, 48, 56}, {Layout::of<double>(), an_int(), Layout::of<char>()});
  CHECK(particle.alignment() == 8);
  CHECK(contiguous(10, particle).named("cloud").describe() ==
        "cloud: size 290, bounds [0, 640), segments 30, 30 double, 10 int, 10 char\n"
        "  at 0: 10 x stride 64 of 3 runs (0,24) (48,4) (56,1)\n");
  STATIC_REQUIRE(std::ranges::forward_range<SegmentRange>);
}

TEST_CASE("bad arguments are named") {
  const Layout& type = an_int();
  CHECK_ERROR(contiguous(-1, type), Count, "count is negative: -1");
  CHECK_ERROR(vector(2, -3, 1, type), Count, "block_length is negative: -3");
  CHECK_ERROR(indexed({1, -2}, {0, 4}, type), Count, "block_lengths[1] is negative: -2");
  CHECK_ERROR(indexed({1}, {0, 4}, type), Arg, "block_lengths has 1 entries but displacements has 2");
  CHECK_ERROR(structure({1, 1}, {0, 4}, {type}), Arg, "types has 1");
  CHECK_ERROR(from_segments(List{{0, 1}, {4, -1}}), Count, "segments[1].length");
  CHECK_ERROR(type.segment_count(-5), Count, "-5");
  CHECK_ERROR(type.slice(2, 5), Arg, "[2, 5)");
  CHECK_ERROR(type.offset_at(4), Arg, "position 4");
  CHECK_ERROR(vector(2, 1, -2, type).position_at(0), Type, "not monotonic");

  CHECK_ERROR(contiguous(4, contiguous(1 << 30, contiguous(1 << 30, Layout::of<double>()))), ValueTooLarge,
              "overflow");
  CHECK_ERROR(hvector(3, 1, INT64_MAX / 2, type), ValueTooLarge, "overflow");
  CHECK_ERROR(hindexed({1, 1}, {INT64_MIN + 8, INT64_MAX - 8}, type), ValueTooLarge, "overflow");
  CHECK_ERROR(indexed_block(1, {INT64_MAX / 2}, type), ValueTooLarge, "overflow");
  CHECK_ERROR(resized(type, INT64_MAX, 1), ValueTooLarge, "overflow");
  CHECK_ERROR(resized(type, 0, INT64_MAX / 2).segment_count(4), ValueTooLarge, "overflow");
}

TEST_CASE("members make a Layout with the struct's size") {
  struct Record {
    char skipped;
    short id;
    std::array<double, 2> position;
    float corners[2][3];  // NOLINT(*-avoid-c-arrays)
    double scratch;
  };
  const Layout layout = members(&Record::corners, &Record::id, &Record::position);
  CHECK(layout.segment_list() == List{{24, 24}, {2, 2}, {8, 16}});
  CHECK((layout.lower_bound() == 0 && layout.extent() == sizeof(Record) && layout.element_count() == 9));
  struct Tagged : Record {
    int tag;
  };
  const Layout tagged = members<Tagged>(&Tagged::id, &Tagged::tag);
  CHECK(tagged.segment_list() == List{{2, 2}, {sizeof(Record), 4}});
  CHECK(tagged.extent() == sizeof(Tagged));
}

}  // namespace
}  // namespace typeflat::test
