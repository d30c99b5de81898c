#include <typeflat/typeflat.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::vector<double> values(1000, rank);
  MPI_Datatype in_turn = MPI_DATATYPE_NULL;  // One double from each rank in turn.
  MPI_Type_vector(1000, 1, ranks, MPI_DOUBLE, &in_turn);

  typeflat::File file(MPI_COMM_WORLD, "first.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY);
  file.set_view(8L * rank, MPI_DOUBLE, in_turn);
  file.write_all(values.data(), 1000, MPI_DOUBLE);
  file.close();
  MPI_Type_free(&in_turn);
  MPI_Finalize();
}
