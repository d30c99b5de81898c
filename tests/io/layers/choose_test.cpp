#include "choose/choose.hpp"

#include "catch.hpp"
#include "setting.hpp"

// Only rows that any sensible thresholds decide alike.
namespace typeflat::test {
namespace {

using detail::Hints;
using detail::Method;
using detail::Overview;
using detail::Route;
using detail::Settings;

constexpr int table_ranks = 8;

/// For eight ranks, which are on two nodes unless the file is local.
Settings settings_of(const FileSystem& file_system, const Quirks& quirks, const Hints& hints = {},
                     int mode = 0, bool is_readable = true) {
  const auto topology = std::make_shared<const detail::Topology>(
      detail::Topology::in_blocks(table_ranks, file_system.is_local ? table_ranks : table_ranks / 2));
  return resolve(hints, quirks, {MPI_MODE_RDWR | mode, file_system, is_readable, topology});
}

/// Rank r has `runs` runs of `run` bytes, `stride` apart, from r times `shift` on.
Overview overview_of(int64_t run, int64_t runs, int64_t stride, int64_t shift, int holders = table_ranks) {
  Overview all;
  const int64_t span = ((runs - 1) * stride) + run;
  for (int64_t rank = 0; rank < holders; ++rank)
    merge_into(all, Overview{{rank * shift, (rank * shift) + span}, {run * runs}, {runs}, {span}, {1}, {}});
  return all;
}

TEST_CASE("a collective call takes the route that plainly suits it", "[choose]") {
  const Settings local = settings_of(local_disk, like_file);
  const Settings server = settings_of(coherent_server, like_romio);
  const Settings caching = settings_of(caching_server, like_romio);
  const Overview cyclic = overview_of(8, mebi, 64, 8);
  const Overview blocks = overview_of(64 * mebi, 1, 0, 64 * mebi);
  const Overview records = overview_of(64, 1, 0, 64);
  Overview cyclic_after_writing = cyclic;
  cyclic_after_writing.has_written.value = true;
  struct Row {
    const char* name;
    Flow flow;
    Overview overview;
    Settings settings;
    Route route;
  };
  for (const Row& row : std::vector<Row>{
           {"nothing", Write, {}, server, Route::Direct},
           {"one rank's data", Write, overview_of(8, mebi, 64, 8, 1), server, Route::Direct},
           {"large blocks to a disk", Write, blocks, local, Route::Direct},
           {"large blocks from a disk", Read, blocks, local, Route::Direct},
           {"large blocks to a server", Write, blocks, server, Route::Direct},
           {"large blocks from a server", Read, blocks, server, Route::Direct},
           {"cyclic runs to a disk", Write, cyclic, local, Route::TwoPhase},
           {"cyclic runs to a server", Write, cyclic, server, Route::TwoPhase},
           {"cyclic runs from a server", Read, cyclic, server, Route::TwoPhase},
           {"cyclic runs from caches", Read, cyclic, caching, Route::TwoPhase},
           {"cyclic runs from caches that may be stale", Read, cyclic_after_writing, caching, Route::Direct},
           {"small records to a server", Write, records, server, Route::Gather},
           {"small records from a disk", Read, records, local, Route::Direct},
           {"one large block for all from a disk", Read, overview_of(64 * mebi, 1, 0, 0), local,
            Route::Direct},
           {"an exchange forbidden", Write, cyclic,
            settings_of(local_disk, like_file, {.exchange = Hints::Disable}), Route::Direct},
           {"an exchange demanded", Write, blocks,
            settings_of(local_disk, like_file, {.exchange = Hints::Enable}), Route::TwoPhase},
       }) {
    INFO(row.name);
    CHECK(choose_route(row.flow, row.overview, row.settings).route == row.route);
  }
}

TEST_CASE("runs are moved by the method that plainly suits them", "[choose]") {
  const Settings exact = settings_of(local_disk, like_file);
  const Settings local = settings_of(local_disk, like_romio);
  const Settings server = settings_of(coherent_server, like_romio);
  const detail::Load dense{.bytes = 64 * kibi, .runs = 8 * kibi, .span = 128 * kibi};
  const detail::Load sparse{.bytes = 800, .runs = 100, .span = 1000 * mebi};
  const detail::Load spaced{.bytes = 80, .runs = 10, .span = 200 * kibi};
  const detail::Load whole{.bytes = mebi, .runs = 1, .span = mebi};
  struct Row {
    const char* name;
    Flow flow;
    detail::Load load;
    Settings settings;
    Method method;
  };
  for (const Row& row : std::vector<Row>{
           {"one run", Write, whole, local, Method::ByRun},
           {"dense runs from a disk", Read, dense, exact, Method::Sieve},
           {"dense runs from a server", Read, dense, server, Method::Sieve},
           {"dense runs to a disk", Write, dense, local, Method::Sieve},
           {"dense runs to a server", Write, dense, server, Method::Sieve},
           {"dense runs exactly to a disk", Write, dense, exact, Method::Map},
           {"dense runs exactly to a server", Write, dense, settings_of(coherent_server, like_file),
            Method::ByRun},
           {"sparse runs from a disk", Read, sparse, local, Method::ByRun},
           {"sparse runs from a server", Read, sparse, server, Method::ByRun},
           {"sparse runs to a server", Write, sparse, server, Method::ByRun},
           {"mapping forbidden", Write, dense, settings_of(local_disk, like_file, {.map = Hints::Disable}),
            Method::ByRun},
           {"sieving forbidden", Read, dense,
            settings_of(local_disk, like_romio, {.romio_ds_read = Hints::Disable}), Method::ByRun},
           {"sieving demanded", Read, spaced,
            settings_of(local_disk, like_romio, {.romio_ds_read = Hints::Enable}), Method::Sieve},
       }) {
    INFO(row.name);
    CHECK(estimate(row.flow, row.load, row.flow == Write ? row.settings.widest_sieve_alone : 0, row.settings)
              .cheapest() == row.method);
  }
}

TEST_CASE("requests that overlap many times over are still written exactly", "[choose]") {
  detail::Settings settings;
  settings.window = mebi;
  const detail::Load crowded{.bytes = 3000, .runs = 3000, .span = 1999};
  CHECK(estimate(Write, crowded, 0, settings)[detail::Sieve] == detail::Estimates::forever);
  CHECK(estimate(Write, crowded, 1, settings).cheapest() == detail::Sieve);
}

TEST_CASE("settings allow rewriting only where it is safe", "[choose]") {
  constexpr int unique = MPI_MODE_UNIQUE_OPEN;
  struct Row {
    const char* name;
    Settings settings;
    bool rewrites;
  };
  for (const Row& row : std::vector<Row>{
           {"File", settings_of(local_disk, like_file), false},
           {"File, opened uniquely", settings_of(local_disk, like_file, {}, unique), true},
           {"File, exclusive", settings_of(coherent_server, like_file, {.exclusive = Hints::Enable}), true},
           {"ROMIO", settings_of(coherent_server, like_romio), true},
           {"not exclusive", settings_of(local_disk, like_romio, {.exclusive = Hints::Disable}, unique),
            false},
           {"no sieving", settings_of(local_disk, like_romio, {.romio_ds_write = Hints::Disable}), false},
           {"stale caches", settings_of(caching_server, like_romio, {}, unique), false},
           {"caches vouched for", settings_of(caching_server, like_romio, {.coherent = Hints::Enable}), true},
           {"unreadable", settings_of(local_disk, like_romio, {}, unique, false), false},
       }) {
    INFO(row.name);
    CHECK((row.settings.widest_sieve_alone > 0) == row.rewrites);
    CHECK((row.settings.widest_sieve_together > 0) == row.rewrites);
  }
}

TEST_CASE("settings keep to the hints and to the file system", "[choose]") {
  CHECK(settings_of(local_disk, like_file).may_map);
  CHECK_FALSE(settings_of(coherent_server, like_file, {.local = Hints::Enable}).may_map);
  CHECK_FALSE(settings_of(local_disk, like_file, {}, 0, false).may_map);
  for (const FileSystem& file_system : {local_disk, coherent_server}) {
    CHECK(settings_of(file_system, like_file, {.cb_nodes = 3}).aggregators == 3);
    CHECK(settings_of(file_system, like_file, {.cb_nodes = 99}).aggregators == table_ranks);
    CHECK(settings_of(file_system, like_file, {.cb_buffer_size = 1000}).window == 1000);
    CHECK(settings_of(file_system, like_file, {.striping_unit = 3000}).window % 3000 == 0);
    for (const int64_t buffer : {100 * kibi, 3 * mebi, 64 * mebi})
      CHECK(settings_of(file_system, like_file, {.cb_buffer_size = buffer}).window <= buffer);
  }
  CHECK(settings_of(coherent_server, like_romio, {.romio_aggregators_per_node = 1}).aggregators == 2);
}

}  // namespace
}  // namespace typeflat::test
