// What static linking leaves of an MPI: only the functions that are called.
#include <mpi.h>

int PMPI_Init(int* argc, char*** argv) { return argc == 0 && argv == 0 ? MPI_SUCCESS : MPI_ERR_ARG; }

int MPI_Init(int* argc, char*** argv) { return PMPI_Init(argc, argv); }

int MPI_Pack_external(const char datarep[], const void* inbuf, int incount, MPI_Datatype datatype,
                      void* outbuf, MPI_Aint outsize, MPI_Aint* position) {
  *position = datarep[0] + *(const int*)inbuf + incount + (MPI_Aint)datatype + *(int*)outbuf + outsize;
  return MPI_ERR_TRUNCATE;
}
