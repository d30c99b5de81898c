#include <algorithm>
#include <fstream>
#include <iostream>

#include "output.hpp"

namespace typeflat::bench::jobs {
namespace {

constexpr int wrong_result = 1;
constexpr int wrong_usage = 2;

void save(const Options& options, const Place& place, const std::vector<Result>& results) {
  if (options.json.empty()) return;
  bool has_failed = false;
  if (world_rank() == 0) {
    std::ofstream out(options.json);
    print_json(out, options, place, results);
    has_failed = out.flush().fail();
  }
  if (over_ranks(MPI_MAX, has_failed ? 1 : 0) == 1)
    throw std::invalid_argument("cannot write " + options.json);
}

bool faults_typeflat(const Result& result) {
  return std::ranges::any_of(
      result.scores, [](const Score& score) { return score.method->is_typeflat() && !score.is_right; });
}

int run(const Options& options) {
  ScratchFolder folder(options.folder);
  const Place place = survey(folder);
  std::vector<Result> results;
  save(options, place, results);
  warm_up(options, folder);
  for (const Job& job : options.jobs) {
    if (world_rank() == 0)
      std::cerr << '[' << results.size() + 1 << '/' << options.jobs.size() << "] " << job.name << ": "
                << job.summary << '\n';
    results.push_back(race(job, options, place, folder));
    if (world_rank() == 0) std::cerr << "       " + outcome_of(results.back()) + '\n';
    // After each job, so that a crash in a later one loses little.
    save(options, place, results);
  }
  if (world_rank() == 0) print_tables(std::cout, options, place, results);
  return std::ranges::any_of(results, faults_typeflat) ? wrong_result : 0;
}

}  // namespace
}  // namespace typeflat::bench::jobs

int main(int argc, char** argv) {
  using namespace typeflat::bench::jobs;
  MPI_Init(&argc, &argv);
  const bool is_first = typeflat::test::world_rank() == 0;
  int status = 0;
  try {
    if (const auto options = parse_options(argc, argv)) {
      status = run(*options);
    } else if (is_first) {
      std::cout << help();
    }
  } catch (const std::invalid_argument& error) {
    if (is_first) std::cerr << "typeflat-bench: " << error.what() << "; see --help\n";
    status = wrong_usage;
  } catch (const std::exception& error) {
    std::cerr << "typeflat-bench: " + std::string(error.what()) + '\n';
    MPI_Abort(MPI_COMM_WORLD, wrong_result);
  }
  std::cout.flush();
  MPI_Finalize();
  return status;
}
