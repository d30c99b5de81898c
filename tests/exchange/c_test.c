// Exchanges from C99, on two ranks.
#include <string.h>
#include <typeflat/typeflat.h>

#include "../pmpi/clients/client.h"

#define OK(call) ((call) == MPI_SUCCESS ? (void)0 : give_up(typeflat_error_message(), __LINE__))
#define FAILS(call, error_class, cause) \
  EXPECT((call) == (error_class) && strstr(typeflat_error_message(), cause) != NULL)
#define VALUES(...) ((const int64_t[]){__VA_ARGS__})

static void test_lists(int rank) {
  const int other = 1 - rank;
  const MPI_Datatype type = MPI_INT;
  const int source[3] = {rank, 10 + rank, 20 + rank};
  int sums[3] = {1, 1, 1};
  typeflat_exchange plan = NULL;
  OK(typeflat_exchange_create(MPI_COMM_WORLD, 1, &other, VALUES(2), VALUES(sizeof(int)), &type, 1, &other,
                              VALUES(2), NULL, &type, MPI_SUM, &plan));
  OK(typeflat_exchange_start(plan, source, sums));
  for (int is_done = 0; !is_done;) OK(typeflat_exchange_test(plan, &is_done));
  OK(typeflat_exchange_start(plan, source, sums));
  OK(typeflat_exchange_wait(plan));
  EXPECT(sums[0] == 21 + (2 * other) && sums[1] == 41 + (2 * other) && sums[2] == 1);
  OK(typeflat_exchange_free(&plan));
  FAILS(typeflat_exchange_wait(plan), MPI_ERR_ARG, "exchange is null");
  FAILS(typeflat_exchange_create(MPI_COMM_WORLD, 1, rank == 0 ? &other : NULL, NULL, NULL, &type, 1, &other,
                                 NULL, NULL, &type, MPI_REPLACE, &plan),
        MPI_ERR_ARG, "on rank 1: send_ranks is null");
}

static void test_halo(int rank) {
  int cells[4] = {-1, 2 * rank, (2 * rank) + 1, -1};
  typeflat_exchange plan = NULL;
  OK(typeflat_exchange_create_halo(MPI_COMM_WORLD, 1, VALUES(4), NULL, VALUES(1), NULL, MPI_ORDER_C, MPI_INT,
                                   &plan));
  OK(typeflat_exchange_run(plan, cells, cells));
  EXPECT(cells[0] == (rank == 0 ? -1 : 1) && cells[3] == (rank == 0 ? 2 : -1));
  OK(typeflat_exchange_free(&plan));
}

/// Each rank has one row of a 2 by 3 array, and rank 0 gets the transpose of the whole.
static void test_redistribution(int rank) {
  const int row[3] = {3 * rank, (3 * rank) + 1, (3 * rank) + 2};
  int whole[6] = {0};
  typeflat_exchange plan = NULL;
  OK(typeflat_exchange_create_redistribution(MPI_COMM_WORLD, 2, VALUES(2, 3), VALUES(rank, 0), VALUES(1, 3),
                                             NULL, NULL, VALUES(0, 0), VALUES(rank == 0 ? 2 : 0, 3), NULL,
                                             VALUES(1, 0), MPI_ORDER_C, MPI_INT, &plan));
  OK(typeflat_exchange_run(plan, row, rank == 0 ? whole : NULL));
  EXPECT(rank != 0 || memcmp(whole, (int[]){0, 3, 1, 4, 2, 5}, sizeof(whole)) == 0);
  OK(typeflat_exchange_free(&plan));
}

int main(void) {
  const int rank = start_mpi();
  test_lists(rank);
  test_halo(rank);
  test_redistribution(rank);
  return MPI_Finalize();
}
