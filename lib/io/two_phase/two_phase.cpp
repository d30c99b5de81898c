#include "two_phase.hpp"

#include <thread>

#include "stopwatch.hpp"

namespace typeflat::detail {
namespace {

/// Leaves the core to the file system's client while a rank has long had nothing to do.
class Dozing {
 public:
  /// `work` rises with all that the rank does.
  void unless_busy(int64_t work) {
    const Clock::time_point now = Clock::now();
    if (std::exchange(work_, work) != work) since_ = now;
    if (now - since_ < thresholds::longest_pause) return;
    std::this_thread::sleep_for(std::min<Clock::duration>((now - since_) / thresholds::parts_of_wait_dozed,
                                                          thresholds::longest_pause));
  }

 private:
  using Clock = std::chrono::steady_clock;
  int64_t work_ = -1;
  Clock::time_point since_;
};

}  // namespace

TwoPhase::TwoPhase(Party party, const Manners& manners, bool shares_windows, const Handover* handover)
    : party_(std::move(party)), has_gaps_(manners.has_gaps) {
  const Duties& duties = party_.plan->duties;
  if (!duties.carried.empty()) courier_.emplace(party_);
  if (!duties.served.empty()) aggregator_.emplace(party_, manners, shares_windows, handover);
}

TwoPhase::Readiness TwoPhase::readiness() const {
  return {{!aggregator_ || aggregator_->fits()},
          {(!aggregator_ || aggregator_->has_room()) && (!courier_ || courier_->has_room())}};
}

void TwoPhase::run() {
  const Schedule& schedule = party_.schedule;
  Storage& storage = party_.channel.storage;
  party_.failure.attempt([&] {
    if (!aggregator_) return;
    if (party_.flow == Read) return storage.before_reading();
    if (has_gaps_ || schedule.has_lanes()) return;
    const Range domain = schedule.section_of(party_.plan->duties.served[0].domain);
    storage.driver().reserve({std::max(domain.lower, schedule.lower()), domain.upper});
  });
  IoReport& report = party_.report;
  const double other_work = report.copy_seconds + report.io_seconds;
  {
    const Stopwatch watch(report.exchange_seconds);
    Dozing dozing;
    // The others' orders come first, since accessing the file keeps this rank from them.
    for (bool is_done = false; !is_done;) {
      party_.client.progress();
      const bool has_carried = !courier_ || courier_->progress();
      const bool has_served = !aggregator_ || aggregator_->progress();
      is_done = has_carried && has_served && party_.client.is_done();
      if (!is_done && !party_.channel.settings.is_local)
        dozing.unless_busy(report.messages + report.file_calls + party_.client.moved());
    }
  }
  report.exchange_seconds -= report.copy_seconds + report.io_seconds - other_work;
}

}  // namespace typeflat::detail
