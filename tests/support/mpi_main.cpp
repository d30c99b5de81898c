#include "host_types.hpp"

int main(int argc, char** argv) {
  int provided = 0;
  const char* const threads = std::getenv("TYPEFLAT_TEST_THREADS");
  const bool is_single = threads != nullptr && std::string_view(threads) == "single";
  MPI_Init_thread(&argc, &argv, is_single ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
  // A rank that went on after a failure would be out of step with the others, and hang.
  std::string stop_at_failure = "--abort";
  std::vector<char*> arguments(argv, argv + argc);
  if (typeflat::test::world_size() > 1) arguments.push_back(stop_at_failure.data());
  const int result = typeflat::test::run_tests(static_cast<int>(arguments.size()), arguments.data());
  // The other ranks may be waiting for a call that this one never reached.
  if (result != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  MPI_Finalize();
  return 0;
}
