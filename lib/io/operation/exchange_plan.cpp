#include "exchange_plan.hpp"

#include <climits>

#include "channel.hpp"
#include "letters.hpp"
#include "stopwatch.hpp"
#include "wire.hpp"

namespace typeflat::detail {

std::optional<Alike> ExchangePlan::distance_to(const Stretch& other) const {
  if (other.size() != request.size()) return std::nullopt;
  if (other.empty()) return Alike();
  const Placed placed = other.placed();
  if (!same_shape(*placed.node, *request.node, Typing::Bytes)) return std::nullopt;
  return Alike(placed.offset - request.offset);
}

ExchangePlan plan_exchange(const Group& group, const Schedule& schedule, const Stretch& request,
                           IoReport& report, Failure& failure) {
  ExchangePlan plan;
  const auto add_source = [&](int rank, const Placed& part) {
    plan.sources.push_back({rank, part.offset, std::make_unique<Pattern>(part.node)});
  };

  std::vector<Letter> outgoing;
  failure.attempt([&] {
    if (request.empty()) return;
    const Placed& whole = plan.request = request.placed();
    for (int64_t domain = schedule.first_reaching(whole.lower());
         domain < schedule.domains() && schedule.reach(domain).lower < whole.upper(); ++domain) {
      const auto [lower, upper] = schedule.reach(domain);
      const Placed part = slice(whole, position_at(whole, lower), position_at(whole, upper), Typing::Bytes)
                              .shifted(-schedule.lower());
      if (!part.node) continue;
      plan.targets.push_back(domain);
      if (schedule.aggregator_of(domain) == group.rank()) {
        add_source(group.rank(), part);
        continue;
      }
      WireWriter writer;
      writer.put_pattern(part, Typing::Bytes);
      Letter letter{schedule.aggregator_of(domain), writer.take()};
      if (letter.bytes.size() > INT_MAX)
        fail(ErrorClass::Count, "a list of ", part.node->segments, " runs is too long for one aggregator");
      ++report.metadata_messages;
      report.metadata_bytes += std::ssize(letter.bytes);
      outgoing.push_back(std::move(letter));
    }
  });

  std::vector<Letter> incoming;
  {
    const Stopwatch watch(report.exchange_seconds);
    incoming = deliver(group, PatternTag, outgoing, failure);
  }
  failure.attempt([&] {
    for (const Letter& letter : incoming) add_source(letter.rank, WireReader(letter.bytes).get_pattern());
    std::ranges::sort(plan.sources, {}, &ExchangePlan::Source::rank);
  });
  return plan;
}

}  // namespace typeflat::detail
