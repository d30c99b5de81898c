// Exchanges the ghost cells of a periodic 2-d array, corners included.
#include <array>
#include <vector>

#include <typeflat/typeflat.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::array<int, 2> grid{};
  MPI_Dims_create(ranks, 2, grid.data());

  const typeflat::Decomposition part({25, 31}, typeflat::Coordinates(grid), rank, {1, 1});
  const auto type = typeflat::Layout::of<int>();
  std::vector<int> cells(static_cast<std::size_t>(part.local_shape().element_count()), -1);
  typeflat::fill(part.interior().layout(type), cells.data(), 1, std::as_bytes(std::span(&rank, 1)));

  for (const std::size_t dimension : {0U, 1U}) {
    for (const int side : {-1, 1}) {
      // A real code would make these Layouts once, outside its time loop.
      const auto sent = typeflat::stage(part.edge(dimension, side).layout(type), cells.data(), 1);
      const auto received = typeflat::stage_read(part.halo(dimension, -side).layout(type), cells.data(), 1);
      const auto neighbour = [&](int step) {
        return static_cast<int>(part.neighbour(dimension, step, true).value_or(MPI_PROC_NULL));
      };
      MPI_Status status;
      MPI_Sendrecv(sent.data(), sent.count(), sent.type(), neighbour(side), 0, received.data(),
                   received.count(), received.type(), neighbour(-side), 0, MPI_COMM_WORLD, &status);
      received.finish(status);
    }
  }
  MPI_Finalize();
  const int diagonal = (((rank / grid[1]) + 1) % grid[0] * grid[1]) + ((rank + 1) % grid[1]);
  return cells.back() == diagonal ? 0 : 1;
}
