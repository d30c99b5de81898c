#include <bit>
#include <map>

#include "catch.hpp"
#include "host_types.hpp"
#include "typemap.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("overlaps, holes and run lengths agree with counting bytes", "[views]") {
  for (const int64_t seed : seeds(400)) {
    Random random(seed);
    INFO("seed " << seed);
    std::vector<RankView> views;
    std::map<int64_t, Numbers> owners;
    ViewReport::Figures expected;
    for (int64_t rank = 0, ranks = random.between(1, 4); rank < ranks; ++rank) {
      const Recipe recipe = random_recipe(random, {.awkward = random.one_in(5)}, 3);
      const int64_t tiles = random.pick({1, 3, 200});
      if (layout_of(recipe).size() * tiles > 20000) break;
      const Numbers offsets = typemap_of(recipe).times(tiles).offsets();
      const int64_t displacement = random.between(0, 30) - (offsets.empty() ? 0 : std::ranges::min(offsets));
      views.push_back({displacement, layout_of(recipe), tiles});
      for (const int64_t offset : offsets) owners[displacement + offset].push_back(rank);
      for (const Segment run : segments_of(offsets)) {
        ++expected.runs_by_length[static_cast<std::size_t>(std::bit_width(at(run.length) / 2))];
        expected.longest_run = std::max(expected.longest_run, run.length);
      }
    }
    const ViewReport::Figures found = check_views(views).figures;
    std::optional<int64_t> first_overlap;
    for (int64_t offset = found.lower; offset < found.upper; ++offset) {
      const auto ranks = owners.find(offset);
      const int64_t count = ranks == owners.end() ? 0 : std::ssize(ranks->second);
      if (count == 0 && expected.hole_bytes++ == 0) expected.first_hole = offset;
      if (count > 1 && !first_overlap) first_overlap = offset;
      expected.overlap_bytes += std::max<int64_t>(count - 1, 0);
    }
    REQUIRE(
        (owners.empty() || (owners.begin()->first >= found.lower && owners.rbegin()->first < found.upper)));
    REQUIRE(found.overlap_bytes == expected.overlap_bytes);
    REQUIRE(found.hole_bytes == expected.hole_bytes);
    REQUIRE(found.first_hole == expected.first_hole);
    REQUIRE(found.runs_by_length == expected.runs_by_length);
    REQUIRE(found.longest_run == expected.longest_run);
    const auto [offset, ranks] = found.first_overlap.value_or(ViewReport::Overlap{-1});
    REQUIRE(offset == first_overlap.value_or(-1));
    for (const int64_t rank : ranks) REQUIRE((offset < 0 || std::ranges::count(owners[offset], rank) > 0));
  }
}

TEST_CASE("views of any size are checked, and drawn small", "[views]") {
  constexpr int64_t n = 1 << 20;
  const Layout real = Layout::of<double>();
  const DistributedDimension cyclic{n, Distribution::Cyclic, 8, 2};
  std::vector<RankView> views(64);
  for (int64_t rank = 0; rank < 64; ++rank) views[at(rank)].filetype = darray(rank, {cyclic, cyclic}, real);
  views.push_back({8 * n * (n - 3), vector(n / 2, 1, 3, real)});
  const ViewReport report = check_views(views);
  CHECK(report.figures.checked_upper == 8 * n * n);
  CHECK(report.figures.hole_bytes == 0);
  CHECK(report.figures.overlap_bytes == 4 * n);
  CHECK(report.figures.runs_by_length[4] == n * n / 2);
  CHECK(report.svg.size() < 40000);
}

TEST_CASE("the views of 27,000 ranks are checked whole", "[views]") {
  const Shape global{3000, 3000, 3000};
  std::vector<RankView> views(27000);
  for (int64_t rank = 0; RankView & view : views)
    view.filetype = Decomposition(global, {30, 30, 30}, rank++).owned().layout(Layout::of<int>());
  const ViewReport::Figures figures = check_views(views).figures;
  CHECK(figures.checked_upper == 4 * global.element_count());
  CHECK(figures.hole_bytes + figures.overlap_bytes == 0);
}

TEST_CASE("holes at the ends of an array count, and the ends of interleaved tiles do not", "[views]") {
  const Layout type = Layout::of<int>();
  const auto holes = [](const std::vector<RankView>& views) { return check_views(views).figures.hole_bytes; };
  CHECK(holes({{8, subarray({9}, {2}, {1}, type)}, {8, subarray({9}, {3}, {3}, type)}}) == 16);
  CHECK(holes({{8, resized(type, 0, 8), 5}, {12, resized(type, 0, 8), 5}}) == 0);
}

TEST_CASE("every rank gets the report, with names escaped") {
  const Layout pairs = resized(contiguous(2, Layout::of<int>()), 0, int64_t{8} * world_size());
  const ViewReport report = check_views(MPI_COMM_WORLD, int64_t{4} * world_rank(), pairs, 10, "<b>é&\xff\n");
  CHECK(report.figures.overlap_bytes == int64_t{40} * (world_size() - 1));
  CHECK(report.summary.find("runs: ") != std::string::npos);
  CHECK(report.svg.find(">&#60;b&#62;é&#38;?"
                        "?</text>") != std::string::npos);
  CHECK_ERROR(check_views(MPI_COMM_WORLD, 0, pairs, world_rank() == 0 ? -1 : 1), Count, "tiles is negative");
}

}  // namespace
}  // namespace typeflat::test
