#include "simulation.hpp"

#include "catch.hpp"
#include "info.hpp"
#include "ledger.hpp"
#include "neighbourhood.hpp"
#include "pretended_nodes.hpp"
#include "requests.hpp"
#include "setting.hpp"

namespace typeflat::test {
namespace {

namespace scale = bench::scale;

void compare_with_real_run(MPI_Comm comm, std::string_view shape, int64_t bytes, const Info& info) {
  INFO(shape << ", " << bytes << " bytes, " << info.text());
  const std::vector<Layout> requests = scale::requests_of(shape, world_size(), bytes);
  const Layout& own = requests[at(world_rank())];
  Bytes data(at(own.size()));
  const ScratchFile scratch;
  File file(comm, scratch.path(), MPI_MODE_RDWR, info.get());
  file.set_view(0, MPI_BYTE, own);
  file.write_at_all(0, data.data(), own.size(), MPI_BYTE);
  const IoReport report = file.last_report();
  REQUIRE(report.path == IoPath::TwoPhase);
  const Numbers real{sum_over_ranks(report.messages_between_nodes),
                     sum_over_ranks(report.bytes_between_nodes), sum_over_ranks(report.file_calls),
                     sum_over_ranks(descriptors_of(scratch.path()))};
  file.close();

  const auto topology = detail::Neighbourhood::of(comm, detail::Group(comm)).topology;
  if (world_rank() != 0) return;
  detail::Hints hints;
  hints.read(info.get(), like_file);
  const scale::Counts counts = count_typeflat(
      scale::Job(requests), resolve(hints, like_file, {MPI_MODE_RDWR, coherent_server, true, topology}));
  REQUIRE(counts.data.messages > 0);
  REQUIRE(real == Numbers{counts.data.messages + counts.descriptions.messages,
                          counts.data.bytes + counts.descriptions.bytes, counts.file.calls, counts.opens});
}

TEST_CASE("the simulation counts what a real run does", "[nodes][cluster]") {
  for (const Ints& places : placements()) {
    CAPTURE(places);
    const PretendedNodes nodes(places);
    Info info{{"typeflat_local", "disable"}, {"typeflat_exchange", "enable"}, {"striping_unit", "1048576"}};
    compare_with_real_run(nodes.comm(), "interleave", 3 * mebi, info);
    info.set("striping_unit", "4096");
    info.set("cb_buffer_size", "20000");
    for (const char* targets : {"0", "5"}) {
      info.set("striping_factor", targets);
      for (const std::string_view shape : scale::shapes)
        compare_with_real_run(nodes.comm(), shape, 50000, info);
    }
  }
}

TEST_CASE("the simulation notices shared stripes and locks, and follows ROMIO's rounds", "[schedule]") {
  FileSystem lustre = coherent_server;
  lustre.stripe = 4 * kibi;
  lustre.targets = 2;
  const auto topology = std::make_shared<detail::Topology>(detail::Topology::in_blocks(6, 2));
  const detail::Settings settings = resolve({}, like_file, {MPI_MODE_RDWR, lustre, true, topology});
  scale::Ledger ledger(settings);
  ledger.write({0, 100}, {0, 0}, 0);
  ledger.write({100, 8 * kibi}, {1, 0}, 2);
  ledger.write({8 * kibi, 9 * kibi}, {2, 1}, 1);
  const scale::FileUse use = ledger.total();
  CHECK(Numbers{use.calls, use.shared_stripes, use.most_targets, use.least_lock_changes,
                use.most_lock_changes} == Numbers{3, 1, 2, 1, 2});

  // Each of 12 stripes has data of 4 ranks on other nodes, and so has each of 2 aggregators.
  const scale::Counts romio =
      count_romio(scale::Job(scale::requests_of("interleave", 6, 8 * kibi)), settings, 6);
  CHECK(Numbers{romio.data.messages, romio.descriptions.messages, romio.file.calls,
                romio.file.most_lock_changes} == Numbers{48, 8, 12, 0});
}

}  // namespace
}  // namespace typeflat::test
