#include <ctime>
#include <map>

#include "ledger.hpp"
#include "schedule/node_order.hpp"
#include "two_phase/orders.hpp"

namespace typeflat::bench::scale {
namespace {

using detail::Notice;
using detail::Schedule;
using detail::Source;
using detail::Stream;

/// Adds the processor time of `action` to `seconds`.
template <class Action>
auto timed(double& seconds, Action action) {
  const std::clock_t start = std::clock();
  auto result = action();
  seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return result;
}

int64_t footprint(const detail::Node& node) {
  int64_t size =
      int64_t{sizeof(node)} + (int64_t{sizeof(int64_t)} * (node.offsets.size() + node.ends.size()));
  if (node.child) size += footprint(*node.child);
  for (const detail::NodePtr& child : node.children) size += footprint(*child);
  return size;
}

/// A pattern that several sources share is counted once.
int64_t footprint(std::span<const Source> sources) {
  std::map<const detail::Pattern*, int64_t> patterns;
  for (const Source& source : sources) patterns[source.pattern.get()] = footprint(*source.pattern->node());
  int64_t size = std::ssize(sources) * int64_t{sizeof(Source) + sizeof(Stream)};
  for (const auto& [pattern, nodes] : patterns) size += int64_t{sizeof(*pattern)} + nodes;
  return size;
}

std::vector<int> nodes_in_order(const Job& job, const detail::Topology& topology) {
  std::vector<detail::Centre> centres(as_size(topology.nodes()));
  for (int node = 0; node < topology.nodes() && needs_centres(topology, job.overview()); ++node) {
    for (int place = 0; place < topology.size_of(node); ++place) {
      const auto own = detail::Centre::of(job.request_of(topology.rank_at(node, place)), job.overview());
      centres[as_size(node)].weight += own.weight;
      centres[as_size(node)].moment += own.moment;
    }
  }
  return order_of_nodes(centres);
}

/// Plays each node's ranks and couriers, and then each aggregator.
class TwoLevels {
 public:
  TwoLevels(const Job& job, const detail::Settings& settings)
      : job_(job),
        settings_(settings),
        topology_(*settings.topology),
        nodes_(nodes_in_order(job, topology_)),
        schedule_(timed(common_seconds_, [&] { return Schedule(settings, job.overview(), nodes_); })),
        ranks_(as_size(topology_.ranks())),
        served_(as_size(schedule_.domains())),
        ledger_(settings) {}

  Counts count() {
    for (int node = 0; node < topology_.nodes(); ++node) play_node(node);
    for (int64_t domain = 0; domain < schedule_.domains(); ++domain) play_aggregator(domain);
    for (int node = 0; node < topology_.nodes(); ++node) sum_up(node);
    counts_.file = ledger_.total();
    return counts_;
  }

 private:
  struct Rank {
    double seconds = 0;
    int64_t plan = 0;
    int64_t buffers = 0;
    bool writes = false;
  };

  void play_node(int node) {
    std::map<int, std::vector<Notice>> mail;
    for (int place = 0; place < topology_.size_of(node); ++place) {
      const int rank = topology_.rank_at(node, place);
      const auto tell = [&] { return notices_of(schedule_, node, job_.request_of(rank).placed()); };
      for (Notice& notice : timed(ranks_[as_size(rank)].seconds, tell)) {
        const int server = std::exchange(notice.rank, rank);
        mail[server].push_back(std::move(notice));
      }
    }
    for (const auto& [server, notices] : mail) play_server({server, node}, notices);
  }

  void play_server(Schedule::Place server, std::span<const Notice> notices) {
    Rank& rank = ranks_[as_size(server.rank)];
    const auto duties = timed(rank.seconds, [&] { return detail::Duties::of(schedule_, server, notices); });
    // Two parts of a room take turns, each with an order for every member.
    for (const detail::Supplier& supplier : duties.suppliers)
      rank.plan += 2 * std::ssize(supplier.members) * int64_t{sizeof(detail::Order)};
    for (const auto* sources : {&duties.served, &duties.carried}) {
      for (const Source& source : *sources) served_[as_size(source.domain)].push_back(source);
    }
    if (duties.carried.empty()) return;

    const auto write = [&] { return letters_of(duties.notices_for_aggregators(schedule_, server.node)); };
    for (const detail::Letter& letter : timed(rank.seconds, write))
      counts_.descriptions.add(std::ssize(letter.bytes));
    auto parcels = timed(rank.seconds,
                         [&] { return detail::Parcels(schedule_, streams_of(schedule_, duties.carried)); });
    const int64_t items = std::max(parcels.most_parts(), detail::thresholds::items_in_batch);
    rank.plan += footprint(duties.carried);
    rank.buffers +=
        detail::thresholds::batches_of_courier * (schedule_.message_size() + (items * portion_size));
    for (; parcels.size() > 0; parcels.pop()) counts_.data.add(parcels.size());
  }

  void play_aggregator(int64_t domain) {
    const std::vector<Source> sources = std::move(served_[as_size(domain)]);
    if (sources.empty()) return;
    const Schedule::Place place = schedule_.aggregator_of(domain);
    Rank& rank = ranks_[as_size(place.rank)];
    const auto load =
        timed(rank.seconds, [&] { return detail::Workload::of(streams_of(schedule_, sources)); });
    if (load.rounds == 0) return;
    int64_t window = 0;
    for (auto piece = schedule_.piece_from(domain, job_.hull().lower); piece.round != detail::no_round;
         piece = schedule_.piece_from(domain, piece.range.upper)) {
      ledger_.write(piece.range, place, piece.round);
      window = std::max(window, piece.range.size());
    }
    const int64_t slots = std::min(load.rounds, schedule_.rounds_at_once(load.bytes, settings_.window));
    rank.plan += footprint(sources);
    rank.buffers += window + (slots * (load.bytes + (load.portions * portion_size)));
    rank.writes = true;
    ++counts_.aggregators;
  }

  void sum_up(int node) {
    // Every rank has the topology, the nodes' order and centres, and the list of aggregators.
    constexpr int64_t for_each_node = (6 * sizeof(int)) + sizeof(detail::Centre);
    const int64_t common =
        (topology_.nodes() * for_each_node) + (schedule_.domains() * int64_t{sizeof(Schedule::Place)});
    int64_t memory = 0;
    for (int place = 0; place < topology_.size_of(node); ++place) {
      const Rank& rank = ranks_[as_size(topology_.rank_at(node, place))];
      memory += common + rank.plan + rank.buffers + detail::thresholds::client_staging;
      counts_.planning_memory = std::max(counts_.planning_memory, common + rank.plan);
      counts_.planning_seconds =
          std::max(counts_.planning_seconds.value_or(0), common_seconds_ + rank.seconds);
      counts_.opens += place == 0 || rank.writes || topology_.nodes() == 1 ? 1 : 0;
    }
    counts_.node_memory = std::max(counts_.node_memory, memory);
  }

  /// What a server notes of one stream in one piece.
  static constexpr int64_t portion_size = sizeof(detail::Share) + sizeof(detail::Order::Item);

  const Job& job_;
  const detail::Settings& settings_;
  const detail::Topology& topology_;
  double common_seconds_ = 0;
  std::vector<int> nodes_;
  Schedule schedule_;
  std::vector<Rank> ranks_;
  std::vector<std::vector<Source>> served_;  ///< By domain.
  Ledger ledger_;
  Counts counts_;
};

}  // namespace

Counts count_typeflat(const Job& job, const detail::Settings& settings) {
  return TwoLevels(job, settings).count();
}

}  // namespace typeflat::bench::scale
