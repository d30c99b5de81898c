// An ordinary HDF5 program: ranks write and read hyperslabs that interleave in runs of 8 to 32 bytes. It
// prints its median seconds as benchmark results, under the name that its argument gives.
#include <hdf5.h>
#include <stdlib.h>
#include <string.h>

#include "../../tests/pmpi/clients/client.h"

enum { ROWS = 1024, OWN_COLUMNS = 1536, ROUNDS = 5 };

static int compare(const void* a, const void* b) { return *(const double*)a < *(const double*)b ? -1 : 1; }

static double seconds_since(double start) {
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

/// Times the whole of making, writing and closing a file, and of opening, reading and closing it.
static double transfer(int writes, hsize_t rank, hsize_t ranks, hsize_t run, double* values) {
  const double start = seconds_since(0);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  const hid_t collective = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  H5Pset_dxpl_mpio(collective, H5FD_MPIO_COLLECTIVE);
  const hid_t memory = H5Screate_simple(2, (hsize_t[]){ROWS, OWN_COLUMNS}, NULL);
  const hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, OWN_COLUMNS * ranks}, NULL);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){0, rank * run}, (hsize_t[]){1, ranks * run},
                      (hsize_t[]){ROWS, OWN_COLUMNS / run}, (hsize_t[]){1, run});
  const hid_t file = writes ? H5Fcreate("interleaved.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access)
                            : H5Fopen("interleaved.h5", H5F_ACC_RDONLY, access);
  const hid_t data =
      writes ? H5Dcreate2(file, "data", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)
             : H5Dopen2(file, "data", H5P_DEFAULT);
  EXPECT((writes ? H5Dwrite(data, H5T_NATIVE_DOUBLE, memory, space, collective, values)
                 : H5Dread(data, H5T_NATIVE_DOUBLE, memory, space, collective, values)) >= 0);
  const hid_t opened[] = {data, file, space, memory, collective, access};
  for (int i = 0; i < 6; ++i) H5Idec_ref(opened[i]);
  return seconds_since(start);
}

int main(int argc, char** argv) {
  const int rank = start_mpi();
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  EXPECT(argc == 2);
  static double values[ROWS * OWN_COLUMNS];
  if (rank == 0) printf("{\"benchmarks\": [");
  for (int run = 1; run <= 4; ++run) {
    double seconds[2][ROUNDS];
    for (int round = 0; round < ROUNDS; ++round) {
      for (int i = 0; i < ROWS * OWN_COLUMNS; ++i) values[i] = (i * ranks) + rank;
      seconds[0][round] = transfer(1, (hsize_t)rank, (hsize_t)ranks, (hsize_t)run, values);
      memset(values, 0, sizeof(values));
      seconds[1][round] = transfer(0, (hsize_t)rank, (hsize_t)ranks, (hsize_t)run, values);
      for (int i = 0; i < ROWS * OWN_COLUMNS; ++i) EXPECT(values[i] == (i * ranks) + rank);
      if (rank == 0) remove("interleaved.h5");
    }
    for (int i = 0; i < 2; ++i) qsort(seconds[i], ROUNDS, sizeof(double), compare);
    if (rank == 0)
      printf("%s{\"name\": \"program/%s/%d/\", \"write\": %g, \"read\": %g}", run > 1 ? ", " : "", argv[1],
             8 * run, seconds[0][ROUNDS / 2], seconds[1][ROUNDS / 2]);
  }
  if (rank == 0) puts("]}");
  return MPI_Finalize();
}
