// Writes a ghosted 3-d array from all ranks, and reads it back on one rank fewer. Use 2 to 4 ranks.
#include <stdio.h>
#include <stdlib.h>
#include <typeflat/typeflat.h>

static const int64_t sizes[3] = {14, 11, 9};
static const int64_t ghosts[3] = {1, 1, 1};

static void check(int error_class) {
  if (error_class == MPI_SUCCESS) return;
  fprintf(stderr, "%s\n", typeflat_error_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// What cell `i` of a local array should hold: its global offset plus 1, or 0 if it is a ghost.
static double expected(int64_t i, const int64_t* starts, const int64_t* counts) {
  int64_t offset = 0;
  for (int64_t d = 2, stride = 1; d >= 0; stride *= sizes[d--]) {
    const int64_t width = counts[d] + (2 * ghosts[d]);
    const int64_t at = (i % width) - ghosts[d];
    if (at < 0 || at >= counts[d]) return 0;
    offset += (starts[d] + at) * stride;
    i /= width;
  }
  return (double)(offset + 1);
}

// Writes or reads the array on the ranks of `comm`. Returns the number of wrong cells.
static int transfer(MPI_Comm comm, int amode) {
  int64_t starts[3];
  int64_t counts[3];
  MPI_Datatype filetype = MPI_DATATYPE_NULL;
  MPI_Datatype memory_type = MPI_DATATYPE_NULL;
  check(typeflat_decompose(comm, 3, sizes, NULL, ghosts, MPI_ORDER_C, MPI_DOUBLE, starts, counts, &filetype,
                           &memory_type));
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(memory_type, &lower, &extent);
  const int64_t length = extent / (int64_t)sizeof(double);
  double* cells = calloc((size_t)length, sizeof *cells);
  if (cells == NULL) abort();
  int wrong = 0;

  typeflat_file file = NULL;
  check(typeflat_file_open(comm, "restart.dat", amode, MPI_INFO_NULL, &file));
  check(typeflat_file_set_view(file, 0, MPI_DOUBLE, filetype, "native", MPI_INFO_NULL));
  if (amode & MPI_MODE_WRONLY) {
    for (int64_t i = 0; i < length; ++i) cells[i] = expected(i, starts, counts);
    check(typeflat_file_write_all(file, cells, 1, memory_type, MPI_STATUS_IGNORE));
  } else {
    check(typeflat_file_read_all(file, cells, 1, memory_type, MPI_STATUS_IGNORE));
    for (int64_t i = 0; i < length; ++i) wrong += cells[i] != expected(i, starts, counts);
  }
  check(typeflat_file_close(&file));
  MPI_Type_free(&filetype);
  MPI_Type_free(&memory_type);
  free(cells);
  return wrong;
}

int main(int argc, char** argv) {
  int rank = 0;
  int wrong = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  transfer(MPI_COMM_WORLD, MPI_MODE_CREATE | MPI_MODE_WRONLY);

  MPI_Comm fewer = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, rank, &fewer);
  if (fewer != MPI_COMM_NULL) {
    wrong = transfer(fewer, MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
    if (wrong != 0) fprintf(stderr, "rank %d: %d cells are wrong\n", rank, wrong);
    MPI_Comm_free(&fewer);
  }
  MPI_Finalize();
  return wrong != 0;
}
