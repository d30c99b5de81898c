// Writes two fields of particles by id, in one collective call, and reads one back.
#include <stdio.h>
#include <typeflat/typeflat.h>

enum { Particles = 1000 };

static void check(int error_class) {
  if (error_class == MPI_SUCCESS) return;
  fprintf(stderr, "%s\n", typeflat_error_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int64_t ids[Particles];
  double mass[Particles];
  double charge[Particles];
  for (int i = 0; i < Particles; ++i) {
    ids[i] = (i * 7L % Particles * ranks) + rank;  // In no order.
    mass[i] = (double)ids[i];
    charge[i] = -mass[i];
  }

  typeflat_layout real = NULL;
  typeflat_layout by_id = NULL;
  check(typeflat_flatten(MPI_DOUBLE, &real));
  check(typeflat_layout_indexed_block(Particles, 1, ids, real, &by_id));
  const typeflat_piece fields[] = {{mass, Particles, real, by_id, 0},
                                   {charge, Particles, real, by_id, 8L * Particles * ranks}};

  typeflat_file file = NULL;
  const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  check(typeflat_file_open(MPI_COMM_WORLD, "particles.dat", mode, MPI_INFO_NULL, &file));
  check(typeflat_file_write_pieces_all(file, 2, fields, MPI_STATUS_IGNORE));
  double seventh = 0;
  check(typeflat_file_read_at_all(file, 7L * 8, &seventh, 1, MPI_DOUBLE, MPI_STATUS_IGNORE));
  check(typeflat_file_close(&file));

  check(typeflat_layout_free(&by_id));
  check(typeflat_layout_free(&real));
  MPI_Finalize();
  return seventh == 7 ? 0 : 1;
}
