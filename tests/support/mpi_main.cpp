#include <mpi.h>

#include "testing.hpp"

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  const int result = typeflat::test::run_tests(argc, argv);
  // The other ranks may be waiting for a call that this one never reached.
  if (result != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  MPI_Finalize();
  return 0;
}
