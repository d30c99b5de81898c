#include "typeflat/grid.hpp"

#include "dimensions.hpp"
#include "host.hpp"

namespace typeflat {

using namespace detail;

Decomposition decompose(MPI_Comm comm, const Shape& global, const Coordinates& ghosts,
                        const Coordinates& grid) {
  require_mpi();
  require_communicator(comm);
  if (grid.size() != 0) require_rank("grid", grid, global.rank());
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  Coordinates sizes = global.sizes();
  std::vector<std::size_t> free;
  int64_t left = ranks;
  for (std::size_t level = 0; level < global.rank(); ++level) {
    const std::size_t i = global.dimension_at(level);
    const int64_t size = count_in(i, "the grid", value_or(grid, i, 0));
    if (size != 0 && left % size != 0)
      fail(ErrorClass::Arg, "a grid of ", size, " in dimension ", i, " does not fit ", ranks, " ranks");
    left /= sizes[i] = std::max<int64_t>(size, 1);
    if (size == 0) free.push_back(i);
  }
  if (free.empty() && left != 1)
    fail(ErrorClass::Arg, "the grid has ", ranks / left, " ranks, and the communicator ", ranks);
  std::vector<int64_t> primes;
  for (int64_t factor = 2; left > 1; ++factor) {
    for (; left % factor == 0; left /= factor) primes.insert(primes.begin(), factor);
  }
  for (const int64_t prime : primes)
    sizes[std::ranges::max(free, {}, [&](std::size_t i) { return global.sizes()[i] / sizes[i]; })] *= prime;
  return {global, sizes, rank, ghosts};
}

std::vector<HaloStep> halo_steps(const Decomposition& part, const Layout& type, bool periodic) {
  std::vector<HaloStep> steps;
  for (std::size_t i = 0; i < part.local_shape().rank(); ++i) {
    const auto neighbour = [&](int side) {
      return static_cast<int>(part.neighbour(i, side, periodic).value_or(MPI_PROC_NULL));
    };
    for (const int side : {-1, 1}) {
      if (part.ghosts()[i] == 0) continue;
      const Layout edge = part.edge(i, side).layout(type);
      if (edge.size() > INT32_MAX)
        fail(ErrorClass::Count, "the edge in dimension ", i, " has ", edge.size(),
             " bytes, too many for an int");
      const Layout halo = neighbour(-side) == MPI_PROC_NULL ? Layout() : part.halo(i, -side).layout(type);
      steps.push_back({edge, halo, neighbour(side), neighbour(-side), static_cast<int>(edge.size())});
    }
  }
  return steps;
}

}  // namespace typeflat
