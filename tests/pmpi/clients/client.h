#pragma once

// Programs that know nothing of typeflat. Each checks what it reads back.
#include <mpi.h>
#include <stdio.h>

#define EXPECT(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))

static inline void give_up(const char* condition, int line) {
  fprintf(stderr, "line %d: not true: %s\n", line, condition);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static inline int start_mpi(void) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}
