// Writes a ghosted 3-d array from all ranks, and reads it back on one rank fewer, split another way.
#include <numeric>
#include <vector>

#include <typeflat/typeflat.hpp>

namespace {

/// One rank's part of the array, in which each cell holds its own global offset.
struct Field {
  typeflat::Layout in_memory;
  typeflat::Layout in_file;
  std::vector<double> cells;

  Field(const typeflat::Coordinates& grid, int rank) {
    const typeflat::Shape global{11, 13, 17};
    const typeflat::Decomposition part(global, grid, rank, {2, 2, 2});
    in_memory = part.interior().layout(typeflat::Layout::of<double>());
    in_file = part.owned().layout(typeflat::Layout::of<double>());
    cells.resize(static_cast<std::size_t>(part.local_shape().element_count()));

    std::vector<double> whole(static_cast<std::size_t>(global.element_count()));
    std::iota(whole.begin(), whole.end(), 0);
    typeflat::copy(in_file, whole.data(), 1, in_memory, cells.data(), 1);
  }
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const Field saved({1, 1, ranks}, rank);
  typeflat::File out(MPI_COMM_WORLD, "restart.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY);
  out.write_all(std::vector<typeflat::WritePiece>{{saved.cells.data(), 1, saved.in_memory, saved.in_file}});
  out.close();

  MPI_Comm fewer = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank < ranks - 1 ? 0 : MPI_UNDEFINED, rank, &fewer);
  bool restored = true;
  if (fewer != MPI_COMM_NULL) {
    const Field expected({1, ranks - 1, 1}, rank);
    std::vector<double> cells(expected.cells.size());
    typeflat::File in(fewer, "restart.dat", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
    in.read_all(std::vector<typeflat::ReadPiece>{{cells.data(), 1, expected.in_memory, expected.in_file}});
    in.close();
    restored = cells == expected.cells;
    MPI_Comm_free(&fewer);
  }
  MPI_Finalize();
  return restored ? 0 : 1;
}
