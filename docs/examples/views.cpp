// Finds and draws a common mistake: ranks that write their ghost cells too. Run it on four ranks.
#include <fstream>
#include <iostream>
#include <typeflat/typeflat.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // A 2 x 2 grid on a 4096 x 64 array. The left ranks are one column too wide, and the last is 100 rows
  // short.
  const std::int64_t row = rank / 2;
  const std::int64_t column = rank % 2;
  const auto filetype = typeflat::subarray({4096, 64}, {rank == 3 ? 1948 : 2048, 33 - column},
                                           {2048 * row, 32 * column}, typeflat::Layout::of<double>());

  const typeflat::ViewReport report = typeflat::check_views(MPI_COMM_WORLD, 0, filetype);
  if (rank == 0) {
    std::cout << report.summary;
    std::ofstream("views.svg") << report.svg;
  }
  MPI_Finalize();
  return report.figures.overlap_bytes == std::int64_t{8} * (4096 - 100) ? 0 : 1;
}
