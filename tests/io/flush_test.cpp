#include "catch.hpp"
#include "file_watch.hpp"
#include "host_types.hpp"
#include "info.hpp"

namespace typeflat::test {
namespace {

void check_each_sync_flushes(const std::string& prefix, const char* local) {
  INFO("prefix " << prefix << ", typeflat_local " << local);
  const Info info{{"typeflat_local", local}};
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, prefix + scratch.path(), MPI_MODE_RDWR, info.get());
  const Ints values = counting(1000);
  for (const int64_t spacing : {4, 4, 8, 8}) {
    INFO("ints " << spacing << " bytes apart");
    file.set_view(0, MPI_INT, resized(Layout::of<int>(), 0, spacing));
    file.write(values.data(), 1000, MPI_INT);
    const FileWatch watch(scratch.path());
    file.sync();
    CHECK(watch.flushes.calls == 1);
  }
}

TEST_CASE("File flushes in each sync after a write", "[flush]") {
  check_each_sync_flushes("", GENERATE("automatic", "disable"));
}

TEST_CASE("File flushes in each sync, whichever driver the path names", "[flush][romio]") {
  const std::string prefix = GENERATE("ufs:", "nfs:");
  check_each_sync_flushes(prefix, GENERATE("automatic", "disable"));
}

}  // namespace
}  // namespace typeflat::test
