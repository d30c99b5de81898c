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

bool Operation::progress() {
  switch (std::exchange(stage_, Stage::Done)) {
    case Stage::Alone: stage_ = move_alone(); break;
    case Stage::Survey: stage_ = survey(); break;
    case Stage::Direct: stage_ = move_apart(); break;
    case Stage::Gather: stage_ = gather(); break;
    case Stage::Plan: stage_ = plan(); break;
    case Stage::Rounds: stage_ = exchange(); break;
    case Stage::Done: break;
  }
  if (stage_ != Stage::Done) return false;
  report_.bytes = request_.callers_bytes(moved_);
  return true;
}

template <class Tally>
Tally Operation::agree(const Tally& tally) {
  const Stopwatch watch(report_.exchange_seconds);
  return channel_.group.agree(failure_, tally);
}

void Operation::agree() {
  const Stopwatch watch(report_.exchange_seconds);
  channel_.group.agree(failure_);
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
  if (flow_ == Write) channel_.has_written.store(true, std::memory_order_relaxed);
  moved_ = move_directly(channel_, flow_, request_, manners, report_);
  if (flow_ == Write) channel_.storage.after_writing();
  whole_call.release();
}

Operation::Stage Operation::move_alone() {
  failure_.rethrow();
  if (flow_ == Write && !request_.file().empty()) {
    require_within_limit(request_.file().upper(), file_size_limit());
    channel_.is_gathering.store(false, std::memory_order_relaxed);
  }
  move_own({.announce = channel_.has_view_with_gaps ? Announce::AfterStreak : Announce::AtOnce,
            .widest_sieve = channel_.settings.widest_sieve_alone});
  return Stage::Done;
}

Operation::Stage Operation::survey() {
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
  const Route route = choose_route(flow_, overview_, channel_.settings, channel_.is_atomic);
  if (flow_ == Write) channel_.is_gathering.store(route == Route::Gather, std::memory_order_relaxed);
  if (route != Route::TwoPhase) return route == Route::Gather ? Stage::Gather : Stage::Direct;
  report_.reused_plan = all.fits_plan.value && !all.distance.differs();
  if (!report_.reused_plan) channel_.plan.reset();
  return Stage::Plan;
}

Operation::Stage Operation::move_apart() {
  const bool has_gaps = overview_.has_gaps_in_a_request();
  failure_.attempt([&] {
    if (flow_ == Write && has_gaps) channel_.locks.withdraw();
    move_own({.announce = has_gaps ? Announce::Never : Announce::AtOnce,
              .widest_sieve = channel_.settings.widest_sieve_together});
  });
  // As on the hosts, a failure of the file stays on its rank where a second reduction would show.
  const bool is_small = overview_.bytes.value <= thresholds::most_gathered;
  if (channel_.quirks.is_strict || (has_gaps && !is_small)) agree();
  failure_.rethrow();
  return Stage::Done;
}

Manners Operation::merged_manners() const {
  const bool has_gaps = !overview_.seems_dense();
  // Gaps that overlapping requests hide are not worth making other writers give way.
  return {.has_gaps = has_gaps, .widest_sieve = has_gaps ? channel_.settings.widest_sieve_together : 0};
}

void Operation::prepare_to_exchange(const Manners& manners) {
  report_.path = IoPath::TwoPhase;
  failure_.attempt([&] {
    Storage& storage = channel_.storage;
    // An aggregator must find this rank's earlier writes at the server.
    storage.settle();
    if (flow_ == Read) return storage.before_reading();
    if (manners.has_gaps) channel_.locks.withdraw();
    channel_.has_written = true;
    storage.distrust_cache();
  });
}

Operation::Stage Operation::gather() {
  const Manners manners = merged_manners();
  prepare_to_exchange(manners);
  moved_ = move_gathered(channel_, flow_, request_, manners, report_, failure_);
  if (flow_ == Read && channel_.quirks.is_strict) agree();
  failure_.rethrow();
  return Stage::Done;
}

Operation::Stage Operation::plan() {
  const Manners manners = merged_manners();
  prepare_to_exchange(manners);
  const Schedule schedule(channel_.settings, {overview_.extent.lower, overview_.extent.upper},
                          overview_.bytes.value);
  std::optional<ExchangePlan> plan =
      std::exchange(channel_.plan, std::nullopt);  // Put back only if all have it.
  if (!plan) plan = plan_exchange(channel_.group, schedule, request_.file(), report_, failure_);
  failure_.attempt([&] {
    two_phase_ =
        std::make_unique<TwoPhase>(channel_, flow_, request_, schedule, *plan, manners, report_, failure_);
  });
  const bool fits = agree(All{two_phase_ && two_phase_->fits()}).value;
  channel_.plan = std::move(plan);
  if (const auto own = schedule.domain_of(channel_.group.rank());
      fits && own && flow_ == Write && !manners.has_gaps) {
    const Range domain = schedule.domain(*own);
    channel_.storage.driver().reserve({std::max(domain.lower, schedule.lower()), domain.upper});
  }
  if (fits) return Stage::Rounds;
  report_.path = IoPath::Direct;
  return Stage::Direct;
}

Operation::Stage Operation::exchange() {
  if (two_phase_->advance()) return Stage::Rounds;
  // A rank may read its own data as soon as it returns.
  failure_.attempt([&] { channel_.storage.settle(); });
  const bool is_dense = agree(All{flow_ == Write && two_phase_->has_filled_domain()}).value;
  if (is_dense && channel_.plan) channel_.plan->is_dense = true;
  moved_ = two_phase_->moved();
  return Stage::Done;
}

}  // namespace typeflat::detail
