// usage: mpiexec -n 2 typeflat_exchanges [SEED [FILTER]]
#include <iostream>

#include <regex.h>

#include "contest.hpp"

namespace typeflat::bench {
namespace {
regex_t filter;
}

bool is_wanted(const std::string& group, const std::string& name) {
  return regexec(&filter, (group + '/' + name).c_str(), 0, nullptr, 0) == 0;
}

}  // namespace typeflat::bench

int main(int argc, char** argv) {
  using namespace typeflat::bench;
  MPI_Init(&argc, &argv);
  try {
    const std::string seed = argc > 1 ? argv[1] : "1";
    if (seed.empty() || seed.find_first_not_of("0123456789") != std::string::npos)
      throw std::runtime_error("the seed is not a number: " + seed);
    if (regcomp(&filter, argc > 2 ? argv[2] : ".", REG_EXTENDED | REG_NOSUB) != 0)
      throw std::runtime_error("the filter is not a regular expression");
    race_shifts(std::stoll(seed));
    race_arrays();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
