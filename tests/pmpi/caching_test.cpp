#include "caching_client.hpp"
#include "host_file.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("MPI: a file is created that a caching client has just missed", "[caching]") {
  const CachingClient client;
  if (!client.is_mounted()) return;
  if (world_rank() == 1) REQUIRE_FALSE(std::filesystem::exists(client.file()));
  MPI_Barrier(MPI_COMM_WORLD);
  {
    const HostFile file(client.file(), MPI_MODE_CREATE | MPI_MODE_RDWR);
    const int value = 1 + world_rank();
    CHECK(MPI_File_write_at_all(file, MPI_Offset{4} * world_rank(), &value, 1, MPI_INT, MPI_STATUS_IGNORE) ==
          MPI_SUCCESS);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(stored<int>(client.file_on_server()) == Ints{1, 2});
}

TEST_CASE("MPI: every caching client sees a new size", "[caching]") {
  const CachingClient client;
  if (!client.is_mounted()) return;
  only_on(0, [&] { store(client.file_on_server(), {}); });
  const HostFile file(client.file(), MPI_MODE_RDWR);
  for (const MPI_Offset size : {0, 1000, 10}) {
    CHECK(MPI_File_set_size(file, size) == MPI_SUCCESS);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_sync(file);
    CHECK(file.ask(MPI_File_get_size) == size);
  }
}

}  // namespace
}  // namespace typeflat::test
