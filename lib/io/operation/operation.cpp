#include "operation.hpp"

#include "direct.hpp"
#include "gather.hpp"
#include "stopwatch.hpp"

namespace typeflat::detail {
namespace {

/// What the one reduction of a collective call tells every rank.
struct Survey {
  Overview overview;
  Lowest size_limit;
  All fits_plan;
  Alike distance;  ///< From the plan's requests.
  auto fields() { return std::tie(overview, size_limit, fits_plan, distance); }
};

}  // namespace

template <class Tally>
Tally Operation::agree(const Tally& tally) {
  const Stopwatch watch(report_.exchange_seconds);
  return channel_.group.agree(failure_, tally);
}

void Operation::agree() {
  const Stopwatch watch(report_.exchange_seconds);
  channel_.group.agree(failure_);
}

void Operation::run(Scope scope) {
  if (scope == Scope::Alone) return move_alone();
  survey();
  finish();
}

void Operation::move_own(const Manners& manners) {
  if (request_.file().empty()) return;
  Locks::Hold whole_call;
  if (channel_.is_atomic) {
    whole_call = channel_.locks.for_atomic(request_.file().hull());
    // Another rank's write counts as soon as it has returned.
    channel_.storage.distrust_cache();
  }
  if (flow_ == Read) channel_.storage.before_reading();
  if (flow_ == Write) {
    channel_.has_written.store(true, std::memory_order_relaxed);
    channel_.has_written_own.store(true, std::memory_order_relaxed);
  }
  moved_ = move_directly(channel_, flow_, request_, manners, report_);
  if (flow_ == Write) channel_.storage.after_writing();
  whole_call.release();
}

void Operation::move_alone() {
  failure_.rethrow();
  if (flow_ == Write && !request_.file().empty()) {
    require_within_limit(request_.file().upper(), file_size_limit());
    channel_.is_gathering.store(false, std::memory_order_relaxed);
  }
  report_.reason = "each rank for itself";
  // That takes as long as reading a clock, and is of use to the same callers.
  if (Stopwatch::is_enabled) Overview::of(request_.file()).describe(report_);
  move_own({.announce = channel_.has_view_with_gaps ? Announce::AfterStreak : Announce::AtOnce,
            .widest_sieve = widest_sieve_.value_or(channel_.settings.widest_sieve_alone)});
  report_.bytes = request_.callers_bytes(moved_);
}

Route Operation::survey() {
  Survey own;
  failure_.attempt([&] {
    own.overview = Overview::of(request_.file());
    own.overview.has_written.value = channel_.has_written.load(std::memory_order_relaxed);
    if (flow_ == Write) own.size_limit.value = file_size_limit();
    const auto distance = channel_.plan ? channel_.plan->distance_to(request_.file()) : std::nullopt;
    own.fits_plan.value = distance.has_value();
    own.distance = distance.value_or(Alike());
  });
  const Survey all = agree(own);
  overview_ = all.overview;
  require_within_limit(overview_.extent.upper, all.size_limit.value);
  std::optional<Settings> limited;
  if (widest_sieve_) limited.emplace(channel_.settings).widest_sieve_together = *widest_sieve_;
  const Choice choice =
      choose_route(flow_, overview_, limited ? *limited : channel_.settings, channel_.is_atomic);
  route_ = choice.route;
  report_.reason = choice.reason;
  report_.interleaves = !overview_.are_apart();
  own.overview.describe(report_);
  if (flow_ == Write) channel_.is_gathering.store(route_ == Route::Gather, std::memory_order_relaxed);
  if (route_ != Route::TwoPhase) return route_;
  report_.reused_plan = all.fits_plan.value && !all.distance.differs();
  if (!report_.reused_plan) channel_.plan.reset();
  return route_;
}

void Operation::finish(Handover* handover) {
  if (route_ == Route::Gather) {
    gather();
  } else if (route_ == Route::Direct || !exchange(handover)) {
    move_apart();
  }
  report_.bytes = request_.callers_bytes(moved_);
}

std::shared_ptr<Prefetch> Operation::prefetch(int64_t bytes) {
  const Group& group = channel_.group;
  const Settings& settings = channel_.settings;
  prepare_to_exchange();
  const Schedule schedule(settings, overview_,
                          channel_.plan ? channel_.plan->nodes
                                        : order_nodes(group, *settings.topology, overview_, request_.file()));
  agree();
  std::shared_ptr<Prefetch> prefetch;
  const std::optional<int64_t> domain = schedule.domain_of(group.rank());
  // The read can do without.
  Failure().attempt([&] {
    if (!domain) return;
    std::vector<Range> ranges;
    for (auto piece = schedule.piece_from(*domain, schedule.lower());
         piece.round != no_round && piece.range.size() <= bytes;
         piece = schedule.piece_from(*domain, piece.range.upper))
      bytes -= ranges.emplace_back(piece.range).size();
    prefetch = std::make_shared<Prefetch>(channel_.storage, ranges);
  });
  return prefetch;
}

void Operation::move_apart() {
  const bool has_gaps = overview_.has_gaps_in_a_request();
  report_.path = IoPath::Direct;
  failure_.attempt([&] {
    if (flow_ == Write && has_gaps) channel_.locks.withdraw();
    move_own({.announce = has_gaps ? Announce::Never : Announce::AtOnce,
              .widest_sieve = widest_sieve_.value_or(channel_.settings.widest_sieve_together)});
  });
  // As on the hosts, a failure of the file stays on its rank where a second reduction would show.
  const bool is_small = overview_.bytes.value <= thresholds::most_gathered;
  if (channel_.quirks.is_strict || (has_gaps && !is_small)) agree();
  failure_.rethrow();
}

Manners Operation::merged_manners() const {
  const bool has_gaps = !overview_.seems_dense();
  // Gaps that overlapping requests hide are not worth making other writers give way.
  return {.has_gaps = has_gaps,
          .widest_sieve = has_gaps ? widest_sieve_.value_or(channel_.settings.widest_sieve_together) : 0};
}

void Operation::prepare_to_exchange() {
  report_.path = IoPath::TwoPhase;
  failure_.attempt([&] {
    Storage& storage = channel_.storage;
    // An aggregator must find this rank's earlier writes at the server.
    if (channel_.has_written_own.exchange(false)) storage.settle();
    if (flow_ == Read) return;
    if (!overview_.seems_dense()) channel_.locks.withdraw();
    channel_.has_written = true;
    storage.distrust_cache();
  });
}

void Operation::gather() {
  prepare_to_exchange();
  moved_ = move_gathered(channel_, flow_, request_, merged_manners(), report_, failure_);
  if (flow_ == Read && channel_.quirks.is_strict) agree();
  failure_.rethrow();
}

TwoPhase::Readiness Operation::set_up(std::optional<TwoPhase>& two_phase, const Settings& settings,
                                      Handover* handover) {
  const Group& group = channel_.group;
  std::shared_ptr<ExchangePlan> plan = std::move(channel_.plan);  // Put back only if all have it.
  const bool is_new = !plan;
  if (is_new) {
    plan = std::make_shared<ExchangePlan>();
    plan->nodes = order_nodes(group, *settings.topology, overview_, request_.file());
  }
  const Schedule schedule(settings, overview_, plan->nodes);
  if (is_new) plan_exchange(*plan, group, *settings.topology, schedule, request_.file(), report_, failure_);
  failure_.attempt([&] {
    two_phase.emplace(Party{channel_,
                            flow_,
                            schedule,
                            plan,
                            report_,
                            failure_,
                            {group, flow_, request_, report_, failure_},
                            prefetch_},
                      merged_manners(), shares_windows(flow_, overview_, settings), handover);
  });
  const TwoPhase::Readiness readiness = agree(two_phase ? two_phase->readiness() : TwoPhase::Readiness());
  if (readiness.has_room.value && &settings == &channel_.settings) channel_.plan = std::move(plan);
  return readiness;
}

bool Operation::exchange(Handover* handover) {
  prepare_to_exchange();
  std::optional<TwoPhase> two_phase;
  TwoPhase::Readiness readiness = set_up(two_phase, channel_.settings, handover);
  if (!readiness.has_room.value) {
    // The system has run out of shared memory, so messages take over.
    Settings apart = channel_.settings;
    apart.topology = std::make_shared<Topology>(apart.topology->split(1));
    readiness = set_up(two_phase, apart, handover);
  }
  if (!readiness.fits.value || !two_phase) {
    report_.reason = "many ranks have the same bytes";
    return false;
  }
  const bool hands_over = handover != nullptr && two_phase->is_aggregator();
  if (hands_over) handover->raise_mark();
  two_phase->run();
  // A rank may read its own data as soon as it returns.
  failure_.attempt_anyway([&] {
    if (hands_over) return handover->seal();
    if (two_phase->is_aggregator()) channel_.storage.settle();
  });
  const bool is_dense = agree(Total{two_phase->covered()}).value == overview_.span();
  if (is_dense && channel_.plan) channel_.plan->is_dense = true;
  moved_ = two_phase->moved();
  return true;
}

}  // namespace typeflat::detail
