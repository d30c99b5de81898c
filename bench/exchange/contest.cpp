#include "contest.hpp"

#include <cstdio>

namespace typeflat::bench {
namespace {

/// A sample is long enough to hide its barrier.
constexpr double sample_seconds = 5e-4;
/// Over a network single calls vary widely, so a sample has several unless it would get too long.
constexpr int fewest_calls = 8;
constexpr double longest_sample = 6e-3;
/// What is quicker than this may fit the caches, so every way gets to warm them first.
constexpr double longest_cached = 2e-3;
constexpr double seconds_a_contest = 0.25;
constexpr int fewest_rounds = 3;
constexpr int most_rounds = 15;

struct Way {
  std::string name;
  std::function<void()> call;
  int calls = 1;
  bool warms_up = false;
  std::vector<double> samples{};

  [[nodiscard]] double time() const {
    const auto repeat = [&] {
      for (int i = 0; i < calls; ++i) call();
    };
    if (warms_up) call();
    return time_collective(repeat) / calls;
  }
};

}  // namespace

void hold(const Contest& contest) {
  std::optional<Exchange> plan;
  const double planning = time_collective([&] { plan = contest.plan(); });
  std::vector<Way> ways{{"typeflat", [&] { plan->run(contest.source, contest.destination); }}};
  for (const auto& [name, call] : contest.peers) ways.push_back({name, call});
  double round_seconds = 0;
  double quickest = longest_cached;
  for (Way& way : ways) {
    contest.spoil();
    double seconds = way.time();
    require(contest.is_right(), contest.name + " by " + way.name);
    for (int pass = 0; pass < 5 && (pass == 0 || seconds < longest_cached); ++pass)
      seconds = std::min(seconds, way.time());
    const int against_noise = std::min(fewest_calls, static_cast<int>(longest_sample / seconds));
    way.calls = std::max(1 + static_cast<int>(sample_seconds / seconds), against_noise);
    round_seconds += seconds * way.calls;
    quickest = std::min(quickest, seconds);
  }
  if (contest.floor) ways.push_back({"memcpy", contest.floor});
  for (Way& way : ways) way.warms_up = quickest < longest_cached;
  const int rounds =
      std::clamp(static_cast<int>(seconds_a_contest / round_seconds), fewest_rounds, most_rounds);
  for (int round = 0; round < rounds; ++round) {
    // Each round starts with another way, so that none always finds what the same one left in the caches.
    for (std::size_t i = 0; i < ways.size(); ++i) {
      Way& way = ways[(i + at(round)) % ways.size()];
      way.samples.push_back(way.time());
    }
  }
  if (world_rank() != 0) return;
  std::printf(R"({"mpi": "%s", "group": "%s", "name": "%s", "seconds": {"planning": %g)", host_name().c_str(),
              contest.group.c_str(), contest.name.c_str(), planning);
  for (const Way& way : ways) std::printf(R"(, "%s": %g)", way.name.c_str(), median(way.samples));
  std::puts("}}");
  std::fflush(stdout);
}

std::span<std::byte> kept_buffer(std::size_t index, int64_t size) {
  static std::array<Bytes, 5> buffers;
  Bytes& buffer = buffers.at(index);
  if (std::ssize(buffer) < size) buffer.resize(at(size));
  return {buffer.data(), at(size)};
}

}  // namespace typeflat::bench
