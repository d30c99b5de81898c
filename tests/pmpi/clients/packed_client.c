// Two ranks swap packed structs. Only one has the drop-in.
#include <stddef.h>

#include "client.h"

struct Particle {
  double position;
  char gap;
  int id;
};

int main(void) {
  const int rank = start_mpi();
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct Particle, id)},
                         (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &type);
  MPI_Type_commit(&type);
  for (int round = 0; round < 9; ++round) {
    struct Particle sent[2] = {{rank + 0.5, 1, round}, {-rank, 1, rank}};
    struct Particle got[4] = {{0}};
    char out[64];
    char in[64];
    int size = 0;
    int position = 0;
    MPI_Pack(sent, 2, type, out, sizeof(out), &size, MPI_COMM_WORLD);
    MPI_Sendrecv(out, size, MPI_PACKED, 1 - rank, 0, got, 2, type, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(sent, 2, type, 1 - rank, 0, in, sizeof(in), MPI_PACKED, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Unpack(in, size, &position, &got[2], 2, type, MPI_COMM_WORLD);
    for (int i = 0; i < 4; i += 2)
      EXPECT(got[i].position == 1.5 - rank && got[i].id == round && got[i].gap == 0 &&
             got[i + 1].id == 1 - rank);
  }
  // Often enough for the type to be compiled.
  for (int round = 0; round < 5000; ++round) {
    const struct Particle sent = {0.5, 1, round};
    int out[3];
    int size = 0;
    MPI_Pack(&sent, 1, type, out, sizeof(out), &size, MPI_COMM_WORLD);
    EXPECT(out[2] == round);
  }
  MPI_Type_free(&type);
  return MPI_Finalize();
}
