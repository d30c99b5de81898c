#include "traffic.hpp"

#include <chrono>
#include <mutex>
#include <thread>

#include "tags.hpp"

namespace typeflat::detail::exchanging {
namespace {

/// About two microseconds, within which a peer that has a core of its own usually answers.
constexpr int quick_polls = 64;
/// A peer that is silent for longer may be waiting for this core. Yielding sooner would give the core to any
/// background process for a whole time slice.
constexpr std::chrono::microseconds patience{100};

/// Any probe makes the host work on the program's own messages.
void let_host_move(MPI_Comm comm) {
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, UnusedTag, comm, &found, MPI_STATUS_IGNORE);
}

}  // namespace

/// The runs that were started and that no thread waits for. Any wait moves them, since peers may wait for
/// them in another order. A run is touched only under the lock for as long as it is here.
class Traffic::Started {
 public:
  static void add(Traffic& traffic) {
    const std::scoped_lock lock(mutex);
    traffic.next_started_ = std::exchange(first, &traffic);
  }

  static void remove(Traffic& traffic) {
    const std::scoped_lock lock(mutex);
    Traffic** link = &first;
    while (*link != &traffic) link = &(*link)->next_started_;
    *link = traffic.next_started_;
  }

  static bool advance() {
    const std::unique_lock lock(mutex, std::try_to_lock);
    if (!lock) return false;
    bool has_moved = false;
    for (Traffic* traffic = first; traffic != nullptr; traffic = traffic->next_started_)
      has_moved |= traffic->advance();
    return has_moved;
  }

 private:
  static inline std::mutex mutex;
  static inline Traffic* first = nullptr;
};

Traffic::Traffic(std::shared_ptr<const Group> group, std::vector<std::unique_ptr<Lane>> lanes)
    : group_(std::move(group)), lanes_(std::move(lanes)) {
  const Lane* earlier = nullptr;
  int64_t scratch_size = 0;
  for (const auto& lane : lanes_) {
    if (lane->combines()) lane->follow(std::exchange(earlier, lane.get()));
    scratch_size = std::max(scratch_size, lane->scratch_size());
  }
  run_.scratch = scratch_.make_room(scratch_size);
}

Traffic::~Traffic() {
  if (!is_started_) return;
  Started::remove(*this);
  run_.is_void = true;
  if (!is_finalized()) complete();
}

void Traffic::run(const void* source, void* destination) {
  begin(source, destination);
  complete();
  end();
}

void Traffic::start(const void* source, void* destination) {
  begin(source, destination);
  while (advance()) {
  }
  is_started_ = true;
  Started::add(*this);
}

bool Traffic::test() {
  if (!is_started_) return true;
  Started::remove(*this);
  while (advance()) {
  }
  if (unfinished_ == 0) {
    end();
    return true;
  }
  Started::advance();
  let_host_move(group_->comm());
  Started::add(*this);
  return false;
}

void Traffic::wait() {
  if (!is_started_) return;
  Started::remove(*this);
  complete();
  end();
}

void Traffic::begin(const void* source, void* destination) {
  if (is_started_) fail(ErrorClass::Other, "the exchange is already in flight: wait for it first");
  if (is_finalized()) fail(ErrorClass::Other, "MPI is already finalised");
  host_failure_.rethrow();
  bad_buffers_ = {};
  bad_buffers_.attempt([&] {
    for (const auto& lane : lanes_) lane->bind(source, destination);
  });
  run_ = {.scratch = run_.scratch, .is_void = bad_buffers_.error().has_value()};
  host_failure_.attempt([&] {
    for (const auto& lane : lanes_) lane->begin(run_);
    unfinished_ = lanes_.size();
  });
}

bool Traffic::advance() {
  if (unfinished_ == 0) return false;
  bool has_moved = false;
  host_failure_.attempt([&] {
    for (const auto& lane : lanes_) {
      if (lane->is_done() || !lane->advance(run_)) continue;
      has_moved = true;
      if (lane->is_done()) --unfinished_;
    }
  });
  if (host_failure_.error()) unfinished_ = 0;
  return has_moved;
}

void Traffic::complete() {
  using Clock = std::chrono::steady_clock;
  Clock::time_point idle_since;
  for (int polls = 0; unfinished_ != 0;) {
    if (advance()) {
      polls = 0;
    } else if (polls < quick_polls) {
      if (++polls == quick_polls) idle_since = Clock::now();
      pause_polling();
    } else if (!Started::advance()) {
      let_host_move(group_->comm());
      if (Clock::now() - idle_since > patience) std::this_thread::yield();
    }
  }
}

void Traffic::end() {
  is_started_ = false;
  host_failure_.rethrow();
  bad_buffers_.rethrow();
  if (run_.void_sender >= 0) {
    fail(ErrorClass::Other, "data from rank ", run_.void_sender,
         " is missing: it had a bad buffer, or destroyed the exchange in flight");
  }
}

}  // namespace typeflat::detail::exchanging
