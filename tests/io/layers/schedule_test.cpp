#include "schedule/schedule.hpp"

#include <map>
#include <set>

#include "catch.hpp"
#include "requests.hpp"
#include "schedule/bundle.hpp"
#include "setting.hpp"
#include "simulation.hpp"

namespace typeflat::test {
namespace {

using detail::Schedule;

detail::Settings random_machine(Random& random) {
  Ints labels(at(random.between(2, 60)));
  const int64_t nodes = random.between(1, 9);
  for (int& label : labels) label = static_cast<int>(random.between(1, nodes));
  FileSystem file_system = coherent_server;
  file_system.stripe = random.pick<int64_t>({4096, 65536, 100000, mebi, 16 * mebi});
  file_system.targets = random.pick<int64_t>({0, 1, 2, 5, 16, 48});
  const detail::Hints hints{.cb_nodes = random.pick<int64_t>({0, 0, 1, 3, 1000}),
                            .cb_buffer_size = random.pick<int64_t>({0, 0, 50000, 64 * mebi})};
  return resolve(hints, like_file,
                 {MPI_MODE_RDWR, file_system, true, std::make_shared<detail::Topology>(labels)});
}

/// Checks the rounds of `domain`, and returns its pieces.
std::vector<Range> pieces_of(const Schedule& schedule, int64_t domain) {
  std::vector<Range> pieces;
  std::map<int64_t, Range> rounds;  // The bytes and the pieces of each.
  bool do_rounds_rise = true;
  for (auto piece = schedule.piece_from(domain, schedule.lower()); piece.round != detail::no_round;
       piece = schedule.piece_from(domain, piece.range.upper)) {
    pieces.push_back(piece.range);
    rounds[piece.round].lower += piece.range.size();
    ++rounds[piece.round].upper;
    do_rounds_rise = do_rounds_rise && piece.round == rounds.rbegin()->first;
  }
  REQUIRE(do_rounds_rise);
  REQUIRE(std::ranges::all_of(rounds, [&](const auto& round) {
    return round.second.lower <= schedule.round_size() &&
           round.second.upper <= schedule.most_pieces_in_round();
  }));
  return pieces;
}

TEST_CASE("a schedule gives each byte to one piece, and each stripe to one aggregator", "[schedule]") {
  int64_t with_lanes = 0;
  for (const int64_t seed : seeds(400)) {
    CAPTURE(seed);
    Random random(seed);
    const detail::Settings settings = random_machine(random);
    const detail::Topology& topology = *settings.topology;
    const int64_t stripe = settings.stripe;
    const int64_t span = random.between(1, std::min(stripe * random.pick<int64_t>({2, 60, 900}), 200 * mebi));
    const auto lower = random.pick<int64_t>({0, random.between(0, int64_t{1} << 40), INT64_MAX - span});
    const int64_t bytes = detail::divide_up(span, random.pick<int64_t>({1, 1, 3, 1000}));
    const detail::Overview overview{
        {lower, lower + span}, {bytes}, {bytes}, {span * random.between(1, topology.ranks())},
        {topology.ranks()},    {}};
    Ints nodes = counting(topology.nodes());
    random.shuffle(nodes);
    const Schedule schedule(settings, overview, nodes);
    REQUIRE(schedule.domains() <= settings.aggregators);
    with_lanes += schedule.has_lanes() ? 1 : 0;

    std::vector<std::pair<Range, int64_t>> all;
    for (int64_t domain = 0; domain < schedule.domains(); ++domain) {
      const auto [rank, node] = schedule.aggregator_of(domain);
      REQUIRE((topology.node_of(rank) == node && schedule.domain_of(rank) == domain));
      std::set<int64_t> targets;
      for (const Range piece : pieces_of(schedule, domain)) {
        all.emplace_back(piece, domain);
        for (int64_t i = piece.lower / stripe; schedule.has_lanes() && i <= (piece.upper - 1) / stripe; ++i)
          targets.insert(i % settings.targets);
      }
      REQUIRE(std::ssize(targets) <= detail::divide_up(settings.targets, schedule.domains()));
    }
    std::ranges::sort(all, {}, [](const auto& piece) { return piece.first.lower; });
    const auto is_wrong = [&](const auto& one, const auto& next) {
      return one.first.upper != next.first.lower ||
             (one.second != next.second && one.first.upper % stripe != 0);
    };
    REQUIRE(std::ranges::adjacent_find(all, is_wrong) == all.end());
    REQUIRE((all.front().first.lower == lower && all.back().first.upper == lower + span));
    REQUIRE(std::ranges::all_of(all, [&](const auto& piece) {
      const Range domains = schedule.domains_reaching(piece.first);
      return domains.lower <= piece.second && piece.second < domains.upper;
    }));
  }
  CHECK(with_lanes > 20);
}

TEST_CASE("the blocks of a row merge into one pattern with as many runs as each", "[schedule]") {
  const bench::scale::Job job(bench::scale::requests_of("block3d", 64, int64_t{8} * 5 * 5 * 5));
  detail::Bundle bundle(0, job.request_of(0).placed());
  CHECK(bundle.add(1, job.request_of(1).placed()));
  CHECK_FALSE(bundle.add(1, job.request_of(1).placed()));
  CHECK(bundle.add(2, job.request_of(2).placed()));
  CHECK_FALSE(bundle.add(4, job.request_of(4).placed()));
  CHECK(bundle.pattern().size() == 3 * job.request_of(0).size());
  CHECK(bundle.pattern().node->segments == 25);
  CHECK(bundle.supplier().period == 120);
}

}  // namespace
}  // namespace typeflat::test
