// Each rank writes 1000 doubles, in turn with the others.
#include <stdio.h>
#include <typeflat/typeflat.h>

static void check(int error_class) {
  if (error_class == MPI_SUCCESS) return;
  fprintf(stderr, "%s\n", typeflat_error_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double values[1000];
  for (int i = 0; i < 1000; ++i) values[i] = rank;
  MPI_Datatype in_turn = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_DOUBLE, 0, 8L * ranks, &in_turn);

  typeflat_file file = NULL;
  check(typeflat_file_open(MPI_COMM_WORLD, "first.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                           &file));
  check(typeflat_file_set_view(file, 8L * rank, MPI_DOUBLE, in_turn, "native", MPI_INFO_NULL));
  check(typeflat_file_write_all(file, values, 1000, MPI_DOUBLE, MPI_STATUS_IGNORE));
  check(typeflat_file_close(&file));

  MPI_Type_free(&in_turn);
  return MPI_Finalize();
}
