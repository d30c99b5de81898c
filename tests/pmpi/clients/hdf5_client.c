// Every storage layout, kind of selection and transfer mode of parallel HDF5, on two ranks.
#include <hdf5.h>

#include "client.h"

enum { ROWS = 24, COLUMNS = 40, CELLS = ROWS * COLUMNS };
enum Kind { REGULAR, IRREGULAR, POINTS, KINDS };

static hid_t selection_for(int kind, hsize_t rank) {
  const hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
  if (kind == POINTS) {
    hsize_t points[100][2];
    for (hsize_t i = 0; i < 100; ++i) {
      const hsize_t cell = (2 * ((i * 37) % (CELLS / 2))) + rank;
      points[i][0] = cell / COLUMNS;
      points[i][1] = cell % COLUMNS;
    }
    H5Sselect_elements(space, H5S_SELECT_SET, 100, points[0]);
    return space;
  }
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){0, 2 * rank}, (hsize_t[]){1, 4},
                      (hsize_t[]){ROWS, COLUMNS / 4}, (hsize_t[]){1, 2});
  if (kind == IRREGULAR)
    H5Sselect_hyperslab(space, H5S_SELECT_NOTB, (hsize_t[]){3 + rank, 5}, NULL, (hsize_t[]){7, 18}, NULL);
  return space;
}

static void write_and_read(hid_t file, int rank, int chunked, int kind, int collective) {
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
  const hid_t space = selection_for(kind, (hsize_t)rank);
  const int nothing = -7;
  H5Pset_obj_track_times(creation, 0);
  H5Pset_fill_value(creation, H5T_NATIVE_INT, &nothing);
  if (chunked) H5Pset_chunk(creation, 2, (hsize_t[]){5, 16});
  H5Pset_dxpl_mpio(transfer, collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT);
  char name[48];
  snprintf(name, sizeof(name), "data%d%d%d", chunked, kind, collective);
  const hid_t dataset = H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, creation, H5P_DEFAULT);

  int values[CELLS];
  int found[CELLS] = {0};
  for (int i = 0; i < CELLS; ++i) values[i] = i + 1;
  EXPECT(H5Dwrite(dataset, H5T_NATIVE_INT, space, space, transfer, values) >= 0);
  H5D_mpio_actual_io_mode_t mode = H5D_MPIO_NO_COLLECTIVE;
  H5Pget_mpio_actual_io_mode(transfer, &mode);
  EXPECT((mode != H5D_MPIO_NO_COLLECTIVE) == collective);
  H5Fflush(file, H5F_SCOPE_GLOBAL);
  const hid_t others = selection_for(kind, (hsize_t)(1 - rank));
  EXPECT(H5Dread(dataset, H5T_NATIVE_INT, others, others, transfer, found) >= 0);
  int right = 0;
  for (int i = 0; i < CELLS; ++i) right += found[i] == values[i];
  EXPECT(right == H5Sget_select_npoints(others));
  const hid_t opened[] = {others, dataset, space, transfer, creation};
  for (int i = 0; i < 5; ++i) H5Idec_ref(opened[i]);
}

int main(void) {
  const int rank = start_mpi();
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  const hid_t file = H5Fcreate("output", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  for (int i = 0; i < 4 * KINDS; ++i) write_and_read(file, rank, i % 2, i / 4, i / 2 % 2);
  EXPECT(H5Fclose(file) >= 0);
  H5Pclose(access);
  return MPI_Finalize();
}
