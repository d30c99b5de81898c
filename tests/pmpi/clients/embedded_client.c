// Succeeds if embedded_mpi.c gets every argument, and its results come back.
#include <mpi.h>

int main(void) {
  const MPI_Aint wide = (MPI_Aint)1 << 40;
  MPI_Aint sum = 0;
  if (MPI_Init(0, 0) != MPI_SUCCESS) return 1;
  const int code = MPI_Pack_external("\1", &(int){2}, 4, (MPI_Datatype)8, &(int){16}, wide, &sum);
  return code == MPI_ERR_TRUNCATE && sum == wide + 31 ? 0 : 1;
}
