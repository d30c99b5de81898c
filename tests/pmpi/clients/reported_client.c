// Writes on pairs of ranks, or with the argument "alone" on single ones. With "mistakes", it makes one kind
// of mistake in each of several files. Each rank prints the seconds that it took.
#include <string.h>

#include "client.h"

enum { COUNT = 100000, CALLS = 40 };
static int values[COUNT];
static MPI_Comm comm;
static int rank;

static MPI_File open_with_view(const char* name, MPI_Offset first, int stride) {
  MPI_File file = MPI_FILE_NULL;
  EXPECT(MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, 4L * stride, &spaced);
  MPI_Type_commit(&spaced);
  MPI_File_set_view(file, 4 * first, MPI_INT, spaced, "native", MPI_INFO_NULL);
  MPI_Type_free(&spaced);
  return file;
}

static void write_together(const char* name, MPI_Offset first, int stride) {
  MPI_File file = open_with_view(name, first, stride);
  MPI_File_write_all(file, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

static void make_mistakes(void) {
  write_together("odd \"name\"\n\033[2J\377", rank, 2);
  write_together("left", rank, 2);
  write_together("unmerged", rank, 2);
  write_together("exact", 3L * COUNT * rank, 3);

  MPI_File file = open_with_view("independent", rank, 2);
  MPI_File_write(file, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  file = open_with_view("passes", 0, 1);
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(COUNT / CALLS, 1, CALLS, MPI_INT, &column);
  MPI_Type_commit(&column);
  for (MPI_Offset i = 0; i < CALLS; ++i) {
    MPI_File_set_view(file, 4 * ((1L * COUNT * rank) + i), MPI_INT, column, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, values, COUNT / CALLS, MPI_INT, MPI_STATUS_IGNORE);
  }
  MPI_Type_free(&column);
  MPI_File_close(&file);

  file = open_with_view("small", 1L * COUNT * rank, 1);
  for (int i = 0; i < COUNT; i += 10) MPI_File_write(file, values, 10, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  file = open_with_view("nonblocking", rank, 2);
  MPI_Request request = MPI_REQUEST_NULL;
  int index = 0;
  MPI_File_iwrite(file, values, COUNT, MPI_INT, &request);
  MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  if (rank == 0) MPI_File_delete("nonblocking", MPI_INFO_NULL);
}

int main(int count, char** arguments) {
  const int world_rank = start_mpi();
  const char* const job = count > 1 ? arguments[1] : "";
  MPI_Comm_split(MPI_COMM_WORLD, strcmp(job, "alone") == 0 ? world_rank : world_rank / 2, 0, &comm);
  MPI_Comm_rank(comm, &rank);
  const double start = MPI_Wtime();
  if (strcmp(job, "mistakes") == 0) {
    make_mistakes();
  } else {
    write_together(world_rank < 2 ? "first" : "second", rank, 2);
  }
  printf("%f\n", MPI_Wtime() - start);
  MPI_Comm_free(&comm);
  return MPI_Finalize();
}
