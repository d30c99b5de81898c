// Uses the shared pointer and atomic mode on the file "data", and then dies as its argument says.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static int use_shared_state(const char* ranks_per_node) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_File file = MPI_FILE_NULL;
  char byte = 0;
  MPI_Info_create(&info);
  MPI_Info_set(info, "typeflat_ranks_per_node", ranks_per_node);
  int code = MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDWR, info, &file);
  code |= MPI_File_set_atomicity(file, 1);
  return code | MPI_File_read_shared(file, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int code = use_shared_state("2");
  code |= use_shared_state("1");
  MPI_Allreduce(MPI_IN_PLACE, &code, 1, MPI_INT, MPI_BOR, MPI_COMM_WORLD);
  FILE* const sign = code == MPI_SUCCESS ? fopen("reached", "w") : NULL;
  if (sign != NULL) fclose(sign);
  if (argc > 1 && strcmp(argv[1], "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 1);
  return raise(SIGKILL);
}
