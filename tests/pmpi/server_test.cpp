#include "dying_server.hpp"
#include "host_file.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("MPI: bytes that a dead server never got are an error by close", "[.server]") {
  constexpr int many = 1 << 18;
  const Ints values(many, 1);
  HostTypes host;
  const std::array<ScratchFile, 2> scratches{ScratchFile(), ScratchFile()};
  // Without gaps: GlusterFS's stock client never answers a lock call behind small writes that a dead server
  // lost.
  MPI_File streamed = scratches[0].open();
  MPI_File_set_view(streamed, MPI_Offset{4} * world_rank(), MPI_INT, spaced_ints(host, world_size()),
                    "native", MPI_INFO_NULL);
  bool has_failed = false;
  const auto stream = [&] {
    has_failed |=
        MPI_File_write_all(streamed, values.data(), many, MPI_INT, MPI_STATUS_IGNORE) != MPI_SUCCESS;
    return !has_failed;
  };
  // A client may take these without asking the server, and only closing can tell.
  MPI_File independent = scratches[1].open();
  const auto write_one = [&] {
    return MPI_File_write_at(independent, MPI_Offset{4} * world_rank(), values.data(), 1, MPI_INT,
                             MPI_STATUS_IGNORE);
  };
  REQUIRE(write_one() == MPI_SUCCESS);
  kill_server_during(stream);
  stream();
  const int written = write_one();
  CHECK((MPI_File_close(&streamed) != MPI_SUCCESS || has_failed));
  CHECK((MPI_File_close(&independent) != MPI_SUCCESS || written != MPI_SUCCESS));
}

}  // namespace
}  // namespace typeflat::test
