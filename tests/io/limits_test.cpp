#include <sys/stat.h>

#include "catch.hpp"
#include "clusters.hpp"
#include "info.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("File allocates no space between clusters of short runs", "[limits]") {
  HostTypes host;
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR | GENERATE(0, MPI_MODE_UNIQUE_OPEN));
  file.set_view(0, MPI_INT, clusters(host));
  const Ints values = counting(clustered_ints);
  file.write_at_all(0, values.data(), clustered_ints, MPI_INT);
  struct stat status{};
  REQUIRE(stat(scratch.path().c_str(), &status) == 0);
  CHECK(status.st_blocks * 512 < 32 << 20);  // Room for pages of 64 KiB.
  Ints found(clustered_ints);
  file.read_at_all(0, found.data(), clustered_ints, MPI_INT);
  CHECK(same(bytes_of(found), bytes_of(values)));
}

TEST_CASE("File refuses more aggregators than an int can count", "[limits]") {
  const ScratchFile scratch;
  const Info info{{"cb_nodes", "4294967296"}, {"typeflat_local", GENERATE("automatic", "disable")}};
  CHECK_ERROR(File(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, info.get()), InfoValue, "cb_nodes");
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  CHECK_ERROR(file.set_info(info.get()), InfoValue, "cb_nodes");
  CHECK_ERROR(file.set_view(0, MPI_INT, MPI_INT, "native", info.get()), InfoValue, "cb_nodes");
}

}  // namespace
}  // namespace typeflat::test
