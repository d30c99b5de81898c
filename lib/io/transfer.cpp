#include "transfer.hpp"

#include "stopwatch.hpp"

namespace typeflat::detail {

/// All ranks' requests, in a few figures.
struct Transfers::Overview {
  int64_t lower;
  int64_t upper;
  bool fits_plan;
  double bytes;
  double runs;
  double spans;

  [[nodiscard]] double span() const { return static_cast<double>(upper - lower); }
};

Tally Transfers::agree(const Failure& failure, const Tally& tally) {
  const Stopwatch watch(report_.exchange_seconds);
  return group_.agree(failure, tally);
}

/// A request like the last one gets the same Pattern, with its kernels, and is known to the exchange plan.
Stretch Transfers::request_for(const Placed& file) {
  if (!file.node) return {};
  const auto is_alike = [&](const auto& known) {
    return known && same_shape(*known->node(), *file.node, Typing::Bytes);
  };
  if (plan_ && is_alike(plan_->request)) {
    pattern_ = plan_->request;
  } else if (!is_alike(pattern_)) {
    pattern_ = std::make_shared<Pattern>(file.node);
  }
  return {pattern_.get(), file.offset, 0, file.size()};
}

Transfers::Overview Transfers::survey(Direction direction, const Stretch& request, const Failure& failure) {
  // Lowest values travel complemented, since the reduction takes the highest.
  enum Figure : std::uint8_t { Lower, Upper, Limit, Changed, LeastShift, MostShift };
  Tally tally;
  auto& values = tally.highest;
  values[Limit] = ~(direction == Pack ? file_size_limit() : INT64_MAX);
  values[Changed] = plan_ && plan_->request.get() == request.pattern ? 0 : 1;
  if (!request.empty()) {
    const Node& node = *request.pattern->node();
    values[Lower] = ~request.origin;
    values[Upper] = request.origin + node.span();
    values[MostShift] = plan_ ? request.origin - plan_->origin : 0;
    values[LeastShift] = ~values[MostShift];
    tally.total = {static_cast<double>(node.size), static_cast<double>(node.segments),
                   static_cast<double>(node.span())};
  }
  tally = agree(failure, tally);
  require_within_limit(values[Upper], ~values[Limit]);
  return {~values[Lower], values[Upper],  values[Changed] == 0 && ~values[LeastShift] == values[MostShift],
          tally.total[0], tally.total[1], tally.total[2]};
}

/// Collective. Recognises requests that follow each other in rising or falling order of rank.
bool Transfers::are_disjoint(const Stretch& request) {
  const Stopwatch watch(report_.exchange_seconds);
  const std::array own =
      request.empty() ? std::array{INT64_MIN, INT64_MIN} : std::array{~request.lower(), request.upper()};
  std::array earlier{INT64_MIN, INT64_MIN};
  check(MPI_Exscan(own.data(), earlier.data(), 2, MPI_INT64_T, MPI_MAX, group_.comm()), "MPI_Exscan");
  int disjoint =
      group_.rank() == 0 || request.empty() || ~own[0] >= earlier[1] || own[1] <= ~earlier[0] ? 1 : 0;
  check(MPI_Allreduce(MPI_IN_PLACE, &disjoint, 1, MPI_INT, MPI_LAND, group_.comm()), "MPI_Allreduce");
  return disjoint != 0;
}

std::optional<int64_t> Transfers::exchange(Direction direction, const Overview& overview,
                                           const Stretch& request, const TypedBuffer& memory, bool& is_dense,
                                           Failure& failure) {
  const Domains domains(settings_, overview.lower, overview.upper);

  report_.reused_plan = overview.fits_plan;
  std::optional<ExchangePlan> plan =
      std::exchange(plan_, std::nullopt);  // Put back only if every rank has it.
  if (!plan || !overview.fits_plan) {
    plan.reset();
    plan = plan_exchange(group_, settings_, domains, request.empty() ? nullptr : pattern_, request.origin,
                         report_, failure);
  }
  Tally overfull;
  failure.attempt(
      [&] { overfull.highest[0] = two_phase_.prepare(direction, *plan, domains, request, memory) ? 0 : 1; });
  overfull = agree(failure, overfull);
  const Gaps gaps = plan->is_dense ? Gaps::None : settings_.is_exclusive ? Gaps::Rewritable : Gaps::Foreign;
  plan_ = std::move(plan);
  if (overfull.highest[0] != 0) return std::nullopt;
  report_.path = IoPath::TwoPhase;
  const TwoPhase::Result result = two_phase_.run(gaps, failure);
  // Windows without gaps do not rule out gaps between them, which a shifted call would find inside one.
  const int64_t own = plan_->own_domain;
  const int64_t domain_size = own < 0 ? 0
                                      : std::max(domains.start(own + 1), overview.lower) -
                                            std::max(domains.start(own), overview.lower);
  is_dense = direction == Pack && result.covered == domain_size;
  return result.bytes;
}

int64_t Transfers::alone(Direction direction, const Stretch& request, const TypedBuffer& memory) {
  report_ = {};
  if (request.empty() || !request.pattern->node()->is_run() || !memory.is_contiguous())
    return report_.bytes = independent_.run(direction, request, memory, Gaps::Foreign);
  return report_.bytes = storage_.move(direction == Pack, request.origin + request.begin, memory.memory(),
                                       request.size(), report_);
}

int64_t Transfers::alone(Direction direction, const Access& access) {
  const int64_t moved = alone(direction, request_for(access.file), access.memory);
  return report_.bytes = access.finish ? access.finish(moved) : moved;
}

int64_t Transfers::together(Direction direction, const Prepare& prepare) {
  report_ = {};
  Failure failure;
  Access access;
  Stretch request;
  failure.attempt([&] {
    access = prepare();
    request = request_for(access.file);
  });
  const Overview overview = survey(direction, request, failure);

  // Long runs, and reads of the same bytes by many ranks, gain nothing from an exchange.
  const bool has_short_runs = overview.bytes < 4 * static_cast<double>(settings_.call_cost) * overview.runs;
  // From a local page cache, sieving twice the data, or a little more of it, costs no more than exchanging
  // it.
  const bool sieves_well = direction == Unpack && settings_.is_local &&
                           overview.spans < (2.1 * overview.bytes) + (256e3 * group_.size());
  // A few calls to the page cache are done before an exchange has been agreed on.
  const bool is_tiny = settings_.is_local && overview.runs <= 8 + group_.size();
  const bool may_gain = overview.bytes > 0 && has_short_runs && !sieves_well && !is_tiny &&
                        overview.bytes <= 2 * overview.span();
  bool is_interleaved = may_gain && overview.spans > overview.span();
  bool is_disjoint = false;
  if (may_gain && !is_interleaved && (!settings_.is_local || settings_.is_exclusive)) {
    is_disjoint = are_disjoint(request);
    is_interleaved = !is_disjoint;
  }

  std::optional<int64_t> exchanged;
  bool is_dense = false;
  if (overview.bytes > 0 &&
      (settings_.exchange == Hints::Automatic ? is_interleaved : settings_.exchange == Hints::Enable)) {
    exchanged = exchange(direction, overview, request, access.memory, is_dense, failure);
  }
  int64_t moved = exchanged.value_or(0);
  if (!exchanged) {
    const Gaps gaps = is_disjoint && settings_.is_exclusive ? Gaps::Rewritable : Gaps::Foreign;
    failure.attempt([&] { moved = independent_.run(direction, request, access.memory, gaps); });
  }
  failure.attempt([&] { report_.bytes = access.finish ? access.finish(moved) : moved; });
  if (!exchanged) {
    const Stopwatch watch(report_.exchange_seconds);
    group_.agree(failure);
    return report_.bytes;
  }
  Tally tally;
  tally.highest[0] = is_dense ? 0 : 1;
  if (agree(failure, tally).highest[0] == 0 && plan_) plan_->is_dense = true;
  return report_.bytes;
}

}  // namespace typeflat::detail
