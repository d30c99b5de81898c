// Makes the calls that counting_tool.c counts: one open, two views, 800,000 bytes and one reduction a rank.
#include "client.h"

enum { COUNT = 200000 };

int main(void) {
  const int rank = start_mpi();
  static int values[COUNT];
  for (int i = 0; i < COUNT; ++i) values[i] = (2 * i) + rank;
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);

  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, "output", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 4L * rank, MPI_INT, spaced, "native", MPI_INFO_NULL);
  EXPECT(MPI_File_write_all(file, values, COUNT, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  // For this view the drop-in opens the file again, through the host.
  MPI_File_set_view(file, 0, MPI_LONG, MPI_LONG, "external32", MPI_INFO_NULL);
  MPI_File_close(&file);

  int ranks = 1;
  MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT(ranks == 2);
  MPI_Type_free(&spaced);
  return MPI_Finalize();
}
