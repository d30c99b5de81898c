#include "catch.hpp"
#include "file_watch.hpp"
#include "hint.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "sample.hpp"
#include "truncator.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("File does not inherit MPI_MODE_UNIQUE_OPEN with another's hints", "[other_writers]") {
  constexpr int n = 4096;
  const ScratchFile alone;
  const ScratchFile shared(Bytes(8 * at(n)));
  const File unique(MPI_COMM_WORLD, alone.path(), MPI_MODE_RDWR | MPI_MODE_UNIQUE_OPEN,
                    Info{{"typeflat_map", "disable"}}.get());
  MPI_Info hints = unique.get_info();
  File file(MPI_COMM_WORLD, shared.path(), MPI_MODE_RDWR, hints);
  MPI_Info_free(&hints);
  CHECK(take_hint(file.get_info(), "typeflat_exclusive") != "enable");
  file.set_view(0, MPI_INT, resized(Layout::of<int>(), 0, 8));
  const FileWatch watch(shared.path());
  file.write_all(counting(n).data(), n, MPI_INT);
  CHECK(watch.reads.bytes == 0);
  CHECK(watch.writes.bytes == int64_t{4} * n);
}

TEST_CASE("File writes on while another handle truncates", "[other_writers]") {
  constexpr int n = 1 << 15;
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  file.set_view(0, MPI_INT, vector(n / 128, 128, 256, Layout::of<int>()));
  const Ints values = counting(n, 1);
  while_truncated(scratch.path(),
                  [&] { REQUIRE(file.write_at(0, values.data(), n, MPI_INT) == int64_t{4} * n); });
  file.write_at(0, values.data(), n, MPI_INT);
  Ints found(n);
  file.read_at(0, found.data(), n, MPI_INT);
  CHECK(same(bytes_of(found), bytes_of(values)));
}

}  // namespace
}  // namespace typeflat::test
