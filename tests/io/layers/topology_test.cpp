#include "topology.hpp"

#include <map>

#include "catch.hpp"
#include "testing.hpp"

namespace typeflat::test {
namespace {

using detail::Topology;

std::vector<Ints> ranks_of(const Topology& topology) {
  std::vector<Ints> nodes(at(topology.nodes()));
  for (int node = 0; node < topology.nodes(); ++node) {
    for (int place = 0; place < topology.size_of(node); ++place)
      nodes[at(node)].push_back(topology.rank_at(node, place));
  }
  return nodes;
}

TEST_CASE("a topology finds each rank where its label puts it", "[schedule]") {
  for (const int64_t seed : seeds(200)) {
    CAPTURE(seed);
    Random random(seed);
    const int64_t nodes = random.between(1, 6);
    const int64_t block = random.between(1, 5);
    const bool has_strays = random.one_in(2);
    Ints labels(at(random.between(1, 40)));
    std::map<int, std::size_t> numbers;
    std::vector<Ints> expected;
    for (int rank = 0; int& label : labels) {
      label = static_cast<int>(
          3 - (has_strays && random.one_in(3) ? random.between(0, nodes) : rank / block % nodes));
      if (numbers.try_emplace(label, expected.size()).second) expected.emplace_back();
      expected[numbers[label]].push_back(rank++);
    }
    const Topology topology(labels);
    REQUIRE(ranks_of(topology) == expected);
    for (int rank = 0; rank < topology.ranks(); ++rank)
      REQUIRE(at(topology.node_of(rank)) == numbers[labels[at(rank)]]);
    const auto is_block = [](const Ints& ranks) { return ranks.back() - ranks[0] + 1 == std::ssize(ranks); };
    REQUIRE(topology.is_in_blocks() == std::ranges::all_of(expected, is_block));
  }
}

TEST_CASE("splitting a topology never joins nodes", "[schedule]") {
  const Topology topology(Ints{7, 7, 7, 2, 7, 2, 2});
  CHECK(ranks_of(topology.split(4)) == std::vector<Ints>{{0, 1, 2}, {3}, {4}, {5, 6}});
  CHECK(ranks_of(topology.split(100)) == ranks_of(topology));
  CHECK(topology.split(1).nodes() == 7);
  CHECK(topology.split(4).ranks_at(2) == 6);
  CHECK(ranks_of(Topology::in_blocks(5, 2)) == std::vector<Ints>{{0, 1}, {2, 3}, {4}});
}

}  // namespace
}  // namespace typeflat::test
