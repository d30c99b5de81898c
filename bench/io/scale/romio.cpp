#include <map>

#include "ledger.hpp"

// ROMIO has at most one aggregator a node. Each rank sends each aggregator a list of its runs there, and then
// a message in each round in which it has data. Every rank opens the file, and one does so before.
namespace typeflat::bench::scale {
namespace {

using detail::divide_up;
using detail::Range;

constexpr int64_t romio_buffer = int64_t{16} << 20;
/// An offset and a length.
constexpr int64_t listed_run = 16;
/// On every rank, for each rank: two offsets, and the lists for it and from it.
constexpr int64_t tables_for_rank = 80;

/// What one aggregator writes in one round.
struct Window {
  Range range;
  int aggregator;
  int64_t round;
};

/// Stripes are dealt out in turn, to as many aggregators as divide the targets.
std::vector<Window> lustre_windows(Range hull, const detail::Settings& settings) {
  int64_t aggregators = std::min<int64_t>(settings.topology->nodes(), settings.targets);
  while (settings.targets % aggregators != 0) --aggregators;
  const int64_t stripe = settings.stripe;
  std::vector<Window> windows;
  for (int64_t first = hull.lower / stripe, i = first; i * stripe < hull.upper; ++i) {
    windows.push_back({{std::max(i * stripe, hull.lower), std::min((i + 1) * stripe, hull.upper)},
                       static_cast<int>(i % aggregators),
                       (i - first) / aggregators});
  }
  return windows;
}

/// Each aggregator has a contiguous domain of whole blocks.
std::vector<Window> gpfs_windows(Range hull, const detail::Settings& settings) {
  const int aggregators = settings.topology->nodes();
  const int64_t first = hull.lower / settings.stripe;
  const int64_t blocks = divide_up(hull.upper, settings.stripe) - first;
  const auto start = [&](int64_t aggregator) {
    const int64_t block =
        first + (aggregator * (blocks / aggregators)) + std::min(aggregator, blocks % aggregators);
    return std::clamp(block * settings.stripe, hull.lower, hull.upper);
  };
  std::vector<Window> windows;
  for (int aggregator = 0; aggregator < aggregators; ++aggregator) {
    const int64_t end = start(aggregator + 1);
    for (int64_t lower = start(aggregator), round = 0; lower < end; lower += romio_buffer)
      windows.push_back({{lower, std::min(lower + romio_buffer, end)}, aggregator, round++});
  }
  return windows;
}

/// Counts the messages of a rank of `node`, `times` over.
void count_rank(Counts& counts, detail::Stretch rest, int node, std::span<const Window> windows,
                int64_t times) {
  std::map<int, int64_t> runs_at;
  while (!rest.empty()) {
    const Window& window = *std::ranges::upper_bound(windows, rest.lower(), {},
                                                     [](const Window& one) { return one.range.upper; });
    const detail::Stretch part = rest.take_below(window.range.upper);
    if (window.aggregator == node) continue;
    counts.data.add(part.size(), times);
    runs_at[window.aggregator] += part.runs();
  }
  for (const auto& [aggregator, runs] : runs_at) counts.descriptions.add(runs * listed_run, times);
}

}  // namespace

Counts count_romio(const Job& job, const detail::Settings& settings, int samples) {
  const detail::Topology& topology = *settings.topology;
  const int ranks = topology.ranks();
  const std::vector<Window> windows =
      settings.targets > 0 ? lustre_windows(job.hull(), settings) : gpfs_windows(job.hull(), settings);
  Counts counts;
  Ledger ledger(settings);
  std::map<int, int64_t> buffers;
  for (const auto& [range, node, round] : windows) {
    ledger.write(range, {topology.rank_at(node, 0), node}, round);
    buffers[node] = std::max(buffers[node], range.size());
  }
  counts.file = ledger.total();
  counts.aggregators = std::ssize(buffers);
  counts.opens = ranks + 1;

  // Each sample has another place in its group of ranks, so as not to fall in step with the grid.
  const auto group = static_cast<int>(divide_up(ranks, samples));
  for (int first = 0; first < ranks; first += group) {
    const int size = std::min(group, ranks - first);
    const int rank = first + (first / group % size);
    count_rank(counts, job.request_of(rank), topology.node_of(rank), windows, size);
  }

  // A rank lists its runs once as they are, and once by aggregator.
  const int64_t lists = job.overview().runs.value * listed_run;
  const int64_t of_any_rank = (2 * lists / ranks) + (ranks * tables_for_rank);
  counts.planning_memory = of_any_rank + (lists / counts.aggregators);
  counts.node_memory =
      counts.planning_memory + ((topology.size_of(0) - 1) * of_any_rank) + buffers.begin()->second;
  return counts;
}

}  // namespace typeflat::bench::scale
