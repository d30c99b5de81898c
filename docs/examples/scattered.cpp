// Writes several variables through one unsorted offset/length list, in one collective call.
#include <vector>

#include <typeflat/typeflat.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // This rank's cells of a global array, in the order that memory holds them.
  const std::vector cells{(2 * ranks) + rank, rank, ranks + rank};
  const typeflat::Layout request = typeflat::indexed_block(1, cells, typeflat::Layout::of<float>());
  const std::int64_t variable_size = 3L * ranks * 4;
  const std::vector<float> heat{1, 2, 3};
  const std::vector<float> salt{4, 5, 6};

  typeflat::File file(MPI_COMM_WORLD, "scattered.dat",
                      MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE);
  file.write_all(
      {{heat.data(), 3, MPI_FLOAT, request, 0}, {salt.data(), 3, MPI_FLOAT, request, variable_size}});
  std::vector<float> found(3);
  file.read_all({{found.data(), 3, MPI_FLOAT, request, variable_size}});
  file.close();
  MPI_Finalize();
  return found == salt ? 0 : 1;
}
