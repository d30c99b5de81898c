#pragma once

#include <future>

#include "catch.hpp"
#include "host_types.hpp"

namespace typeflat::test {

/// Collective. Kills the cluster's file server, by the command in `TYPEFLAT_TEST_KILL_SERVER`, while the
/// ranks call `write` over and over. They go on until that has returned false, or the server is dead.
inline void kill_server_during(const std::function<bool()>& write) {
  const char* const command = std::getenv("TYPEFLAT_TEST_KILL_SERVER");
  REQUIRE(command != nullptr);
  REQUIRE(write());
  MPI_Barrier(MPI_COMM_WORLD);
  auto killing = std::async(std::launch::async, [&] { return world_rank() == 0 ? std::system(command) : 0; });
  for (int goes_on = 1; goes_on != 0;) {
    const bool is_dead =
        world_rank() == 0 && killing.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    goes_on = write() && !is_dead ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  }
  REQUIRE(killing.get() == 0);
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace typeflat::test
