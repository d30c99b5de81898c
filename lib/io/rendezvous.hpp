#pragma once

#include <mutex>
#include <string>

#include "step.hpp"

namespace typeflat::detail {

/// What the ranks of one open share without waiting for each other: the shared file pointer, and the locks of
/// atomic mode. This class serves a rank that is alone; those derived from it meet in a small side file.
class Rendezvous {
 public:
  struct Unlock {
    void operator()(Rendezvous* rendezvous) const { rendezvous->release(); }
  };
  using Lock = std::unique_ptr<Rendezvous, Unlock>;

  Rendezvous() = default;
  Rendezvous(const Rendezvous&) = delete;
  Rendezvous& operator=(const Rendezvous&) = delete;
  /// Removes any side file, so every rank must be done with it.
  virtual ~Rendezvous() = default;

  /// Advances the pointer, and returns where it was.
  int64_t advance(int64_t distance) {
    const std::lock_guard guard(mutex_);
    return advance_shared(distance);
  }
  /// The highest of this over all ranks is the pointer.
  [[nodiscard]] int64_t furthest_seen() {
    const std::lock_guard guard(mutex_);
    return seen_.position;
  }
  /// Sets the pointer. Every rank calls it alike, once all have entered a collective call.
  void restart(int64_t position) {
    const std::lock_guard guard(mutex_);
    seen_ = {seen_.epoch + 1, position};
  }

  /// Locks the data file's bytes [lower, upper) against the other ranks. Only readers share a byte. A rank
  /// holds one lock at a time.
  [[nodiscard]] Lock lock(Direction direction, int64_t lower, int64_t upper) {
    if (lower >= upper) return nullptr;
    acquire(direction, lower, upper);
    return Lock(this);
  }

 protected:
  struct Mark {
    int64_t epoch = 0;  ///< Counts restarts, which so outdate the stored pointer without touching it.
    int64_t position = 0;
  };

  /// Advances a `stored` pointer that no other rank is using.
  int64_t advance_stored(Mark& stored, int64_t distance) {
    const int64_t position = stored.epoch >= seen_.epoch ? stored.position : seen_.position;
    stored.position = seen_.position = add(position, distance);
    stored.epoch = std::max(stored.epoch, seen_.epoch);
    return position;
  }

 private:
  virtual int64_t advance_shared(int64_t distance) { return advance_stored(seen_, distance); }
  virtual void acquire(Direction /*direction*/, int64_t /*lower*/, int64_t /*upper*/) {}
  virtual void release() {}

  std::mutex mutex_;
  Mark seen_{1, 0};
};

/// For ranks on one node, which map the file at `path`. Both make it when an independent call first needs it.
std::unique_ptr<Rendezvous> rendezvous_in_memory(std::string path, int rank, int ranks);
/// For ranks anywhere, which take `fcntl` locks on it.
std::unique_ptr<Rendezvous> rendezvous_in_file(std::string path);

}  // namespace typeflat::detail
