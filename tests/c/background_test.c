// Calls in the background from C99, on two ranks.
#include <string.h>
#include <typeflat/typeflat.h>

#include "../pmpi/clients/client.h"

#define OK(call) ((call) == MPI_SUCCESS ? (void)0 : give_up(typeflat_error_message(), __LINE__))

static int count_of(const MPI_Status* status) {
  int count = 0;
  MPI_Get_count(status, MPI_INT, &count);
  return count;
}

static void test_requests(typeflat_file file, int rank) {
  int values[2] = {rank, 10 + rank};
  typeflat_request request = NULL;
  typeflat_io_report report;
  MPI_Status status;
  OK(typeflat_file_write_behind(file, 4L * rank, MPI_INT, values, 1, MPI_INT, NULL));
  values[0] = -1;
  OK(typeflat_file_iwrite_at_all(file, 8 + (4L * rank), &values[1], 1, MPI_INT, &request));
  OK(typeflat_request_wait(&request, &status, &report));
  EXPECT(request == NULL && count_of(&status) == 1 && report.bytes == 4);
  OK(typeflat_request_wait(&request, &status, NULL));
  EXPECT(count_of(&status) == 0);
  OK(typeflat_file_sync(file));

  int found[5] = {0};
  OK(typeflat_file_iread_at(file, 0, found, 5, MPI_INT, &request));
  for (int is_done = 0; !is_done;) OK(typeflat_request_test(&request, &is_done, &status, NULL));
  EXPECT(request == NULL && count_of(&status) == 4 &&
         memcmp(found, (int[]){0, 1, 10, 11, 0}, sizeof(found)) == 0);
  EXPECT(typeflat_file_iread_at(file, -1, found, 1, MPI_INT, &request) == MPI_ERR_ARG && request == NULL);
}

static void test_shared_pointer(typeflat_file file, int rank) {
  const int own = 20 + rank;
  int found = 0;
  MPI_Status status;
  MPI_Offset position = 0;
  OK(typeflat_file_write_ordered_begin(file, &own, 1, MPI_INT));
  OK(typeflat_file_write_ordered_end(file, &status));
  EXPECT(count_of(&status) == 1 && typeflat_file_write_ordered_end(file, &status) == MPI_ERR_FILE);
  OK(typeflat_file_get_position_shared(file, &position));
  EXPECT(position == 8);
  OK(typeflat_file_set_atomicity(file, 1));
  OK(typeflat_file_get_atomicity(file, &found));
  EXPECT(found == 1);
  OK(typeflat_file_seek_shared(file, 0, MPI_SEEK_SET));
  OK(typeflat_file_read_shared(file, &found, 1, MPI_INT, &status));
  MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT(found == 41);
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "typeflat_local", "disable");
  typeflat_file file = NULL;
  OK(typeflat_file_open(MPI_COMM_WORLD, "c_background.dat",
                        MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, info, &file));
  OK(typeflat_file_set_size(file, 0));
  test_requests(file, rank);
  test_shared_pointer(file, rank);
  OK(typeflat_file_close(&file));
  MPI_Info_free(&info);
  MPI_Finalize();
  return 0;
}
