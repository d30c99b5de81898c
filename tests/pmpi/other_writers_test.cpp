#include "host_file.hpp"
#include "truncator.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("MPI: writing goes on while another handle truncates", "[other_writers]") {
  constexpr int n = 1 << 15;
  HostTypes host;
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD,
                      Info{{"typeflat_exclusive", GENERATE("automatic", "disable")}}.get());
  file.view(0, host.make(MPI_Type_vector, n / 128, 128, 256, MPI_INT));
  const Ints values = counting(n, 1);
  const auto write_values = [&] {
    REQUIRE(MPI_File_write_at(file, 0, values.data(), n, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  };
  while_truncated(scratch.path(), write_values);
  write_values();
  Ints found(n);
  MPI_File_read_at(file, 0, found.data(), n, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(same(bytes_of(found), bytes_of(values)));
}

}  // namespace
}  // namespace typeflat::test
