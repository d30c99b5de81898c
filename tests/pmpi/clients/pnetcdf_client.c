// PnetCDF's strided, nonblocking and independent calls on fixed and record variables, on two ranks.
#include <pnetcdf.h>

#include "client.h"

enum { RECORDS = 6, WIDTH = 50, OWN = RECORDS * WIDTH / 2 };

int main(void) {
  const int rank = start_mpi();
  int file = 0;
  int dimensions[3];
  int variables[3];
  EXPECT(ncmpi_create(MPI_COMM_WORLD, "output", NC_CLOBBER | NC_64BIT_DATA, MPI_INFO_NULL, &file) ==
         NC_NOERR);
  ncmpi_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]);
  ncmpi_def_dim(file, "x", WIDTH, &dimensions[1]);
  ncmpi_def_dim(file, "y", RECORDS, &dimensions[2]);
  ncmpi_def_var(file, "strided", NC_DOUBLE, 2, dimensions, &variables[0]);
  ncmpi_def_var(file, "nonblocking", NC_FLOAT, 2, dimensions, &variables[1]);
  ncmpi_def_var(file, "independent", NC_INT, 2, (int[]){dimensions[2], dimensions[1]}, &variables[2]);
  EXPECT(ncmpi_enddef(file) == NC_NOERR);

  int values[OWN];
  for (int i = 0; i < OWN; ++i) values[i] = (2 * i) + rank;
  const MPI_Offset start[] = {0, rank};
  const MPI_Offset count[] = {RECORDS, WIDTH / 2};
  const MPI_Offset stride[] = {1, 2};
  EXPECT(ncmpi_put_vars_int_all(file, variables[0], start, count, stride, values) == NC_NOERR);
  EXPECT(ncmpi_iput_vars_int(file, variables[1], start, count, stride, values, NULL) == NC_NOERR);
  EXPECT(ncmpi_wait_all(file, NC_REQ_ALL, NULL, NULL) == NC_NOERR);
  ncmpi_begin_indep_data(file);
  for (int turn = 0; turn < 2; ++turn) {
    if (turn == rank)
      EXPECT(ncmpi_put_vars_int(file, variables[2], start, count, stride, values) == NC_NOERR);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  ncmpi_end_indep_data(file);

  for (int variable = 0; variable < 3; ++variable) {
    int found[2 * OWN] = {0};
    EXPECT(ncmpi_get_var_int_all(file, variables[variable], found) == NC_NOERR);
    for (int i = 0; i < 2 * OWN; ++i) EXPECT(found[i] == i);
  }
  EXPECT(ncmpi_close(file) == NC_NOERR);
  return MPI_Finalize();
}
