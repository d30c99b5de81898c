// Exchanges the ghost cells of a periodic 2-d array, corners included.
#include <vector>

#include <typeflat/typeflat.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const typeflat::Shape global{25, 31};
  const typeflat::Decomposition part = typeflat::decompose(MPI_COMM_WORLD, global, /*ghosts*/ {1, 1});
  const auto type = typeflat::Layout::of<std::int64_t>();
  const std::int64_t mark = global.offset_of(part.block().start);
  std::vector<std::int64_t> cells(static_cast<std::size_t>(part.local_shape().element_count()), -1);
  typeflat::fill(part.interior().layout(type), cells.data(), 1, std::as_bytes(std::span(&mark, 1)));

  typeflat::Exchange halo = typeflat::halo_exchange(MPI_COMM_WORLD, part, type, /*periodic*/ true);
  halo.run(cells.data());
  MPI_Finalize();
  // The last ghost cell comes from the block that starts just beyond this one.
  const auto [start, count] = part.block();
  return cells.back() == global.offset_of({(start[0] + count[0]) % 25, (start[1] + count[1]) % 31}) ? 0 : 1;
}
