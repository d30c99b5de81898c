#include "sources.hpp"

#include "normalise.hpp"

namespace typeflat::detail {
namespace {

/// Takes the entries of `node`'s tree from `allowance`, and stops once that is spent.
bool is_compact(const Node& node, int64_t& allowance) {
  allowance -= 1 + node.offsets.size();
  if (allowance < 0 || (node.child && !is_compact(*node.child, allowance))) return false;
  return std::ranges::all_of(node.children,
                             [&](const NodePtr& child) { return is_compact(*child, allowance); });
}

Stretch within_reach(const Schedule& schedule, int64_t domain, const Stretch& all) {
  const Range reach = schedule.reach(domain);
  return all.from(reach.lower).below(reach.upper);
}

bool reaches(const Schedule& schedule, int64_t domain, const Stretch& all) {
  if (schedule.has_lanes()) return Stream(schedule, domain, all).round() != no_round;
  return !within_reach(schedule, domain, all).empty();
}

Placed part_in(const Schedule& schedule, int64_t domain, const Stretch& all) {
  if (!schedule.has_lanes()) return within_reach(schedule, domain, all).placed();
  std::vector<Placed> pieces;
  for (Stream stream(schedule, domain, all); stream.round() != no_round;)
    pieces.push_back(stream.take().placed());
  return pieces.empty() ? Placed() : make_sequence(std::move(pieces), Typing::Bytes);
}

class DutyList {
 public:
  DutyList(const Schedule& schedule, Schedule::Place server)
      : schedule_(schedule), server_(server), own_domain_(schedule.domain_of(server.rank)) {}

  void add(const Notice& notice) {
    if (notice.domain != Notice::every_domain) return add_part(notice);
    const Source whole = source_of(own_domain_.value_or(0), notice.pattern);
    if (own_domain_ && reaches(schedule_, *own_domain_, stretch_of(whole)))
      supply(duties_.served, whole, notice.rank);
    if (bundle_ && bundle_->add(notice.rank, notice.pattern)) return;
    carry_bundle();
    bundle_.emplace(notice.rank, notice.pattern);
  }

  Duties finish() {
    carry_bundle();
    // Each node starts with other aggregators.
    const int64_t first = int64_t{server_.node} * thresholds::aggregators_among_nodes % schedule_.domains();
    std::ranges::stable_sort(duties_.carried, {}, [&](const Source& source) {
      return std::pair(source.domain < first, source.domain);
    });
    return std::move(duties_);
  }

 private:
  static Source source_of(int64_t domain, const Placed& pattern) {
    return {domain, pattern.offset, std::make_shared<const Pattern>(pattern.node)};
  }
  [[nodiscard]] Stretch stretch_of(const Source& source) const {
    return {source.pattern.get(), schedule_.lower() + source.offset, 0, source.pattern->node()->size};
  }

  void supply(std::vector<Source>& sources, Source source, int rank) {
    std::vector<Supplier>& suppliers = duties_.suppliers;
    const bool is_known =
        !suppliers.empty() && suppliers.back().period == 0 && suppliers.back().members[0].rank == rank;
    if (!is_known) suppliers.push_back({0, {{rank}}});
    source.supplier = suppliers.size() - 1;
    sources.push_back(std::move(source));
  }

  void add_part(const Notice& notice) {
    carry_bundle();
    supply(notice.domain == own_domain_ ? duties_.served : duties_.carried,
           source_of(notice.domain, notice.pattern), notice.rank);
  }

  void carry_bundle() {
    if (!bundle_) return;
    Source source = source_of(0, bundle_->pattern());
    source.supplier = duties_.suppliers.size();
    const Stretch all = stretch_of(source);
    const Range domains = schedule_.domains_reaching(all.hull());
    const std::size_t before = duties_.carried.size();
    for (source.domain = domains.lower; source.domain < domains.upper; ++source.domain) {
      const bool is_courier =
          source.domain != own_domain_ && schedule_.server_of(source.domain, server_.node) == server_.rank;
      if (is_courier && reaches(schedule_, source.domain, all)) duties_.carried.push_back(source);
    }
    if (duties_.carried.size() > before) duties_.suppliers.push_back(bundle_->supplier());
    bundle_.reset();
  }

  const Schedule& schedule_;
  Schedule::Place server_;
  std::optional<int64_t> own_domain_;
  std::optional<Bundle> bundle_;
  Duties duties_;
};

}  // namespace

std::vector<Notice> notices_of(const Schedule& schedule, int node, const Placed& request) {
  std::vector<Notice> notices;
  if (!request.node) return notices;
  const Pattern pattern(request.node);
  const Stretch all{&pattern, request.offset, 0, request.size()};
  int64_t allowance = thresholds::most_entries_told_whole;
  const bool is_told_whole = is_compact(*request.node, allowance);
  const Range domains = schedule.domains_reaching(all.hull());
  for (int64_t domain = domains.lower; domain < domains.upper; ++domain) {
    const int server = schedule.server_of(domain, node);
    if (!is_told_whole) {
      if (const Placed part = part_in(schedule, domain, all); part.node)
        notices.push_back({server, domain, part.shifted(-schedule.lower())});
    } else if (std::ranges::count(notices, server, &Notice::rank) == 0) {
      // Its servers find out which domains it touches, once for the node.
      notices.push_back({server, Notice::every_domain, request.shifted(-schedule.lower())});
    }
  }
  std::ranges::stable_sort(notices, {}, &Notice::rank);
  return notices;
}

Duties Duties::of(const Schedule& schedule, Schedule::Place server, std::span<const Notice> notices) {
  DutyList list(schedule, server);
  for (const Notice& notice : notices) list.add(notice);
  return list.finish();
}

std::vector<Notice> Duties::notices_for_aggregators(const Schedule& schedule, int node) const {
  std::vector<Notice> notices;
  notices.reserve(carried.size());
  for (const Source& source : carried)
    notices.push_back(
        {schedule.aggregator_of(source.domain).rank, node, {source.offset, source.pattern->node()}});
  return notices;
}

std::vector<Stream> streams_of(const Schedule& schedule, std::span<const Source> sources) {
  std::vector<Stream> streams;
  streams.reserve(sources.size());
  for (const Source& source : sources) streams.push_back(source.stream(schedule));
  return streams;
}

}  // namespace typeflat::detail
