#pragma once

#include "access.hpp"
#include "handover.hpp"

namespace typeflat::detail {

class Backlog;

/// A collective write that some ranks may still be doing in the background.
struct Promise {
  Range hull;                          ///< Of all ranks' requests.
  std::optional<Handover> handover;    ///< Unless each rank writes its own.
  Worker::Ticket ticket = 0;           ///< Of this rank's last job for it.
  std::atomic<bool> is_given = false;  ///< Whether the call has returned, so that all marks are raised.
  std::atomic<bool> is_kept = false;   ///< Whether all aggregators are known to have ended.
  /// The failure of any of them, once it is kept.
  std::shared_ptr<Outcome> hearsay = std::make_shared<Outcome>();

  [[nodiscard]] bool overlaps(Range range) const {
    return hull.lower < range.upper && range.lower < hull.upper;
  }
};

/// A read or write that goes on after its call has returned: the state behind a Request.
struct Task {
  enum class State : std::uint8_t {
    Deferred,  ///< Until the ranks meet.
    Claimed,   ///< By a meeting.
    Released,  ///< Done once its ticket and its promise are.
  };

  Task(Flow way, Access what)
      : flow(way), overview(Overview::of(what.request.file())), access(std::move(what)) {}

  /// Whether it was done within the call that started it.
  [[nodiscard]] bool has_ended() const { return state == State::Released && ticket == 0 && !promise; }
  /// Whether it is done. A collective one may be done within this call.
  bool test();
  void await();
  /// The same, and returns what went wrong. Unless `note_reported` follows, a sync or close tells it too.
  Failure conclude();
  void note_reported();
  /// All of these. It throws what went wrong.
  void wait();

  /// Ends it, and lets go of its buffers. An earlier failure stays.
  void take_result(const IoReport& report, int64_t bytes, const Failure& failure, bool is_merged = false);

  [[nodiscard]] bool conflicts_with(Flow other, Range range) const {
    return (flow == Write || other == Write) && overview.extent.lower < range.upper &&
           range.lower < overview.extent.upper;
  }

  const Flow flow;
  const Overview overview;  ///< Of this rank's request.
  Access access;            ///< Until it has been moved.
  std::optional<int64_t> widest_sieve;
  bool is_prefetched = false;  ///< A split read that has begun with its aggregators' file calls alone.
  bool is_held = false;        ///< A write behind that waits for others to be merged with.

  std::weak_ptr<Backlog> backlog;
  std::atomic<State> state = State::Released;
  Worker::Ticket ticket = 0;
  std::shared_ptr<Promise> promise;
  std::optional<std::chrono::steady_clock::time_point> first_tested;

  std::shared_ptr<Outcome> outcome = std::make_shared<Outcome>();
  std::vector<std::shared_ptr<Outcome>> parts;  ///< Of the work that was done for it elsewhere.
  int64_t moved = 0;                            ///< Bytes of the file.
};
using TaskPtr = std::shared_ptr<Task>;

}  // namespace typeflat::detail
