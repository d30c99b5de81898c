#include <mpi.h>

void set_view_in_c(MPI_Fint file, int rank) {
  MPI_Datatype in_turn = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INTEGER, 0, 8, &in_turn);
  MPI_Type_commit(&in_turn);
  MPI_File_set_view(MPI_File_f2c(file), 800 + (4 * rank), MPI_INTEGER, in_turn, "native", MPI_INFO_NULL);
  MPI_Type_free(&in_turn);
}
