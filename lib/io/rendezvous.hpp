#pragma once

#include <mutex>
#include <string>

#include "step.hpp"

namespace typeflat::detail {

/// What the ranks of one open share without waiting for each other: the shared file pointer, and the locks of
/// atomic mode. Both live in a small side file, which is made when an independent call first needs it.
class Rendezvous {
 public:
  /// A byte range, held for a scope.
  class Lock {
   public:
    /// A `length` of 0 has no end. Only readers share a range.
    Lock(int descriptor, Direction direction, int64_t start, int64_t length);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    int descriptor_;
    int64_t start_;
    int64_t length_;
  };

  /// A rank that is alone needs no `path`. Ranks on one node map the file.
  Rendezvous(std::string path, bool maps) : path_(std::move(path)), maps_(maps) {}
  Rendezvous(const Rendezvous&) = delete;
  Rendezvous& operator=(const Rendezvous&) = delete;
  /// Removes the side file, so every rank must be done with it.
  ~Rendezvous();

  /// Advances the pointer, and returns where it was.
  int64_t advance(int64_t distance);
  /// The highest of this over all ranks is the pointer.
  [[nodiscard]] int64_t furthest_seen();
  /// Sets the pointer. Every rank calls it alike, once all have entered a collective call.
  void restart(int64_t position);

  /// Locks the data file's bytes [lower, upper) against the other ranks.
  [[nodiscard]] std::unique_ptr<Lock> lock(Direction direction, int64_t lower, int64_t upper);

 private:
  struct Record {
    int64_t epoch = 0;
    int64_t position = 0;
    int64_t is_held = 0;  ///< The lock on a mapped record.
  };

  int descriptor();
  int64_t advance(Record& record, int64_t distance);
  int64_t advance_mapped(int64_t distance);

  std::string path_;
  bool maps_;
  Record* mapped_ = nullptr;
  std::mutex mutex_;
  int descriptor_ = -1;
  int64_t epoch_ = 1;  ///< Counts restarts, which so outdate the stored pointer without touching it.
  int64_t seen_ = 0;
};

}  // namespace typeflat::detail
