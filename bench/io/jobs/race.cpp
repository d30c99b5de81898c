#include "race.hpp"

#include <algorithm>
#include <limits>

namespace typeflat::bench::jobs {
namespace {

constexpr double most_seconds_for_runs = 4;
/// A run that is slow by fewer seconds may only have met a busy moment, and gets a second chance.
constexpr double longest_stall = 3;

bool suits(const Method& method, const Facts& facts, const Place& place) {
  const bool is_nonblocking = facts.form == Form::Nonblocking;
  if (method.is_baseline) return !facts.has_gaps() && !is_nonblocking;
  if (method.routes) return facts.is_routable;
  if (is_nonblocking && method.interface == Interface::Host) return place.has_nonblocking_collectives;
  if (is_nonblocking) return method.interface == Interface::DropIn;
  return method.interface != Interface::Posix ||
         static_cast<double>(facts.most_runs) * place.small_write_seconds < most_seconds_for_runs;
}

/// Whether repeats would cost much time, and could not change the ranking.
bool is_very_slow(double seconds, double fastest) {
  return seconds > 15 || (seconds > 0.5 && seconds > 10 * fastest);
}

void add(Score& score, const Outcome& outcome) {
  score.write_seconds.push_back(outcome.write_seconds);
  score.read_seconds.push_back(outcome.read_seconds);
  score.is_right = score.is_right && outcome.is_right;
}

}  // namespace

void warm_up(const Options& options, ScratchFolder& folder) {
  Trial trial(contiguous_job(kib * world_size()), options, folder);
  for (const Method& method : options.methods) trial.run(method, false);
}

Result race(const Job& job, const Options& options, const Place& place, ScratchFolder& folder) {
  const double deadline = MPI_Wtime() + options.seconds;
  Trial trial(job, options, folder);
  std::optional<Trial> baseline;
  const auto run = [&](const Method& method, bool measures_memory) {
    if (!method.is_baseline) return trial.run(method, measures_memory);
    if (!baseline)
      baseline.emplace(contiguous_job(trial.facts().bytes, trial.facts().files), options, folder);
    return baseline->run(method, measures_memory);
  };

  Result result{&job, trial.facts(), {}};
  std::vector<Outcome> first;
  double fastest = std::numeric_limits<double>::max();
  for (const Method& method : options.methods) {
    if (!suits(method, trial.facts(), place)) continue;
    const Outcome& outcome = first.emplace_back(run(method, true));
    result.scores.push_back({&method, {}, {}, outcome.added_memory, outcome.is_right});
    if (!method.is_baseline) fastest = std::min(fastest, outcome.seconds());
  }

  std::vector<Score*> repeated;
  for (std::size_t i = 0; i < first.size(); ++i) {
    Score& score = result.scores[i];
    Outcome outcome = first[i];
    if (is_very_slow(outcome.seconds(), fastest) && outcome.seconds() < longest_stall) {
      outcome = run(*score.method, false);
      score.is_right = score.is_right && outcome.is_right;
    }
    if (is_very_slow(outcome.seconds(), fastest)) {
      add(score, outcome);
    } else {
      repeated.push_back(&score);
    }
  }
  for (int round = 0; round < options.repeats && !repeated.empty(); ++round) {
    std::ranges::rotate(repeated, repeated.begin() + 1);
    // A rotation alone would leave each method behind the same other one.
    std::vector<Score*> order = repeated;
    if (round % 2 == 1) std::ranges::reverse(order);
    for (Score* score : order) add(*score, run(*score->method, false));
    if (over_ranks(MPI_MAX, MPI_Wtime() > deadline ? 1 : 0) == 1) break;
  }
  return result;
}

}  // namespace typeflat::bench::jobs
