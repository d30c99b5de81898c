#include "caching_client.hpp"
#include "catch.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("File creates a file that a caching client has just missed", "[caching]") {
  const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | GENERATE(0, MPI_MODE_EXCL);
  const CachingClient client;
  if (!client.is_mounted()) return;
  if (world_rank() == 1) REQUIRE_FALSE(std::filesystem::exists(client.file()));
  MPI_Barrier(MPI_COMM_WORLD);
  File file(MPI_COMM_WORLD, client.file(), mode);
  const int value = 1 + world_rank();
  file.write_at_all(int64_t{4} * world_rank(), &value, 1, MPI_INT);
  file.close();
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(stored<int>(client.file_on_server()) == Ints{1, 2});
}

TEST_CASE("File shows a new size to every caching client", "[caching]") {
  const CachingClient client;
  if (!client.is_mounted()) return;
  File file(MPI_COMM_WORLD, client.file(), MPI_MODE_CREATE | MPI_MODE_RDWR);
  const auto settled_size = [&] {
    file.sync();
    MPI_Barrier(MPI_COMM_WORLD);
    file.sync();
    return file.get_size();
  };
  CHECK(settled_size() == 0);
  file.set_size(1000);
  CHECK(settled_size() == 1000);
  file.set_size(10);
  CHECK(settled_size() == 10);
  file.preallocate(2000);
  CHECK(settled_size() == 2000);
  file.close();
}

}  // namespace
}  // namespace typeflat::test
