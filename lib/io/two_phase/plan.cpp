#include "plan.hpp"

#include <climits>

#include "operation/channel.hpp"
#include "schedule/node_order.hpp"
#include "stopwatch.hpp"
#include "wire.hpp"

namespace typeflat::detail {
namespace {

/// Sends `notices`, and returns those that come, by sender.
std::vector<Notice> swap_notices(const Group& group, int tag, std::vector<Notice> notices, IoReport& report,
                                 Failure& failure) {
  std::vector<Notice> received;
  std::vector<Letter> outgoing;
  failure.attempt([&] {
    const auto is_own = [&](const Notice& notice) { return notice.rank == group.rank(); };
    std::ranges::copy_if(notices, std::back_inserter(received), is_own);
    std::erase_if(notices, is_own);
    outgoing = letters_of(std::move(notices));
    report.metadata_messages += std::ssize(outgoing);
    for (const Letter& letter : outgoing) report.metadata_bytes += std::ssize(letter.bytes);
  });
  std::vector<Letter> incoming;
  {
    const Stopwatch watch(report.exchange_seconds);
    incoming = deliver(group, tag, outgoing, failure);
  }
  failure.attempt([&] {
    for (const Letter& letter : incoming) {
      for (WireReader reader(letter.bytes); reader.left() > 0;)
        received.push_back({letter.rank, reader.get_signed(), reader.get_pattern()});
    }
    std::ranges::stable_sort(received, {}, &Notice::rank);
  });
  return received;
}

void tell_aggregators(Duties& duties, const Group& group, const Schedule& schedule, int node,
                      IoReport& report, Failure& failure) {
  std::vector<Notice> notices;
  failure.attempt([&] { notices = duties.notices_for_aggregators(schedule, node); });
  const IoReport before = report;
  notices = swap_notices(group, CourierTag, std::move(notices), report, failure);
  report.messages_between_nodes += report.metadata_messages - before.metadata_messages;
  report.bytes_between_nodes += report.metadata_bytes - before.metadata_bytes;
  failure.attempt([&] {
    const int64_t domain = schedule.domain_of(group.rank()).value_or(0);
    for (const auto& [courier, from, pattern] : notices) {
      duties.served.push_back({.domain = domain,
                               .offset = pattern.offset,
                               .pattern = std::make_shared<const Pattern>(pattern.node),
                               .courier = {courier, static_cast<int>(from)}});
    }
    std::ranges::stable_sort(duties.served, {}, [&](const Source& source) {
      return source.is_local() ? node : source.courier.node;
    });
  });
}

}  // namespace

std::vector<Letter> letters_of(std::vector<Notice> notices) {
  std::vector<Letter> letters;
  WireWriter writer;
  for (auto notice = notices.begin(); notice != notices.end(); ++notice) {
    writer.put_signed(notice->domain);
    writer.put_pattern(std::exchange(notice->pattern, {}), Typing::Bytes);
    if (notice + 1 != notices.end() && notice[1].rank == notice->rank) continue;
    if (letters.emplace_back(Letter{notice->rank, writer.take()}).bytes.size() > INT_MAX)
      fail(ErrorClass::Count, "a list of runs is too long for one aggregator");
  }
  return letters;
}

std::optional<Alike> ExchangePlan::distance_to(const Stretch& other) const {
  if (other.size() != request.size()) return std::nullopt;
  if (other.empty()) return Alike();
  const Placed placed = other.placed();
  const int64_t distance = placed.offset - request.offset;
  if (distance % period != 0 || !same_shape(*placed.node, *request.node, Typing::Bytes)) return std::nullopt;
  return Alike(distance);
}

std::vector<int> order_nodes(const Group& group, const Topology& topology, const Overview& overview,
                             const Stretch& request) {
  std::vector<Centre> centres(as_size(topology.nodes()));
  if (needs_centres(topology, overview)) {
    centres[as_size(topology.node_of(group.rank()))] = Centre::of(request, overview);
    check(
        MPI_Allreduce(MPI_IN_PLACE, centres.data(), 2 * topology.nodes(), MPI_INT64_T, MPI_SUM, group.comm()),
        "MPI_Allreduce");
  }
  return order_of_nodes(centres);
}

void plan_exchange(ExchangePlan& plan, const Group& group, const Topology& topology, const Schedule& schedule,
                   const Stretch& request, IoReport& report, Failure& failure) {
  const int node = topology.node_of(group.rank());
  plan.period = schedule.period();
  std::vector<Notice> notices;
  failure.attempt([&] {
    plan.request = request.placed();
    notices = notices_of(schedule, node, plan.request);
  });
  if (topology.nodes() < topology.ranks())
    notices = swap_notices(group, PatternTag, std::move(notices), report, failure);
  failure.attempt([&] { plan.duties = Duties::of(schedule, {group.rank(), node}, notices); });
  if (topology.nodes() > 1) tell_aggregators(plan.duties, group, schedule, node, report, failure);
}

}  // namespace typeflat::detail
