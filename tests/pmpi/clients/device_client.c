// Rank 0 keeps its data on a mock device, and rank 1 in ordinary memory.
#include "client.h"

void* device_memory(void);
void* reach(const void* buffer);

enum { COUNT = 10000 };

int main(void) {
  const int rank = start_mpi();
  static int ordinary[2 * (COUNT + 5)];
  static int packed[COUNT];
  int* const buffer = rank == 0 ? device_memory() : ordinary;
  int* const values = reach(buffer);
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);
  for (int i = 0; i < 2 * COUNT; ++i) values[i] = i + rank;
  for (int use = 0; use < 200; ++use) {
    int position = 0;
    packed[7] = 0;
    MPI_Pack(buffer, COUNT, spaced, packed, sizeof(packed), &position, MPI_COMM_WORLD);
    EXPECT(packed[7] == 14 + rank);
  }

  // No host converts on a device, however new the type is.
  MPI_Type_free(&spaced);
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);
  MPI_Aint done = 0;
  MPI_Pack_external("external32", buffer, 9, spaced, &buffer[2L * COUNT], 36, &done);
  EXPECT(values[(2 * COUNT) + 7] == (14 + rank) << 24);
  values[14] = 0;
  done = 0;
  MPI_Unpack_external("external32", &buffer[2L * COUNT], 36, &done, buffer, 9, spaced);
  EXPECT(values[14] == 14 + rank);

  MPI_File file = MPI_FILE_NULL;
  MPI_Status status;
  int count = 0;
  MPI_File_open(MPI_COMM_WORLD, "output", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 4L * rank, MPI_INT, spaced, "native", MPI_INFO_NULL);
  EXPECT(MPI_File_write_all(file, buffer, COUNT, spaced, &status) == MPI_SUCCESS);
  for (int i = 0; i < 2 * (COUNT + 5); ++i) values[i] = -1;
  EXPECT(MPI_File_read_at_all(file, 0, buffer, COUNT + 5, spaced, &status) == MPI_SUCCESS);
  MPI_Get_count(&status, spaced, &count);
  EXPECT(count == COUNT);
  for (int i = 0; i < 2 * (COUNT + 5); ++i)
    EXPECT(values[i] == (i % 2 == 0 && i < 2 * COUNT ? i + rank : -1));
  MPI_File_close(&file);
  MPI_Type_free(&spaced);
  return MPI_Finalize();
}
