#include <algorithm>
#include <nlohmann/json.hpp>

#include "output.hpp"

namespace typeflat::bench::jobs {
namespace {

using Json = nlohmann::ordered_json;

Json summary_of(const std::vector<double>& seconds) {
  return {{"median", median(seconds)},
          {"min", std::ranges::min(seconds)},
          {"max", std::ranges::max(seconds)},
          {"runs", seconds.size()}};
}

Json json_of(const Result& result) {
  Json methods = Json::object();
  for (const Score& score : result.scores) {
    methods[score.method->name] = {{"write", summary_of(score.write_seconds)},
                                   {"read", summary_of(score.read_seconds)},
                                   {"added_memory", score.added_memory},
                                   {"right", score.is_right}};
  }
  const auto gain_in = [&](Seconds seconds) {
    const std::optional<double> ratio = gain(result, seconds);
    return ratio ? Json(*ratio) : Json();
  };
  return {{"table", result.job->table},
          {"name", result.job->name},
          {"bytes", result.facts.bytes * result.facts.files},
          {"calls", result.facts.calls},
          {"gaps", result.facts.has_gaps()},
          {"gain", {{"write", gain_in(&Score::write_seconds)}, {"read", gain_in(&Score::read_seconds)}}},
          {"methods", methods}};
}

}  // namespace

void print_json(std::ostream& out, const Options& options, const Place& place,
                const std::vector<Result>& results) {
  Json all{{"mpi", place.mpi},
           {"mpi_io", place.mpi_io},
           {"file_system", place.file_system},
           {"ranks", place.ranks},
           {"nodes", place.nodes},
           {"label", options.label},
           {"seed", options.seed},
           {"sync", options.syncs},
           {"uncached", options.is_uncached},
           {"existing", options.is_existing},
           {"hints", options.hints},
           {"hints_in_environment", setting("TYPEFLAT_HINTS", "")},
           {"jobs", Json::array()}};
  for (const Result& result : results) all["jobs"].push_back(json_of(result));
  out << all.dump(1, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace typeflat::bench::jobs
