#pragma once

#include "driver/storage.hpp"
#include "failure.hpp"
#include "worker.hpp"

namespace typeflat::detail {

/// What some work in the background came to.
struct Outcome {
  IoReport report;
  Failure failure;
  std::atomic<bool> is_reported = false;  ///< Whether this rank's program has heard of the failure.
  /// Whether every rank must hear of a failure, which only this one knows of.
  std::atomic<bool> fails_for_all = false;
};

/// Lets a collective write return before its aggregators have written.
///
/// A worker calls no MPI, and a rank may have to know of its progress while the aggregator's program sits in
/// some other call. So each aggregator holds a lock on a far byte, the call's mark, until it has written.
/// After a failure it holds one of the next bytes instead, which tells the error's class.
class Handover {
 public:
  struct Sign {
    bool is_writing = false;
    std::optional<ErrorClass> failure{};
  };

  /// All ranks draw the same `token`. All that this rank's jobs hold must fit in `bytes`.
  Handover(Storage& storage, Worker& queue, int64_t token, int64_t bytes);

  /// For an aggregator, before its first job and after its last. One that gets no lock waits for its jobs.
  void raise_mark();
  void seal();

  /// Of the other ranks' aggregators.
  [[nodiscard]] Sign look() const;

  Worker& worker;
  const int64_t budget;
  const std::shared_ptr<Outcome> outcome = std::make_shared<Outcome>();

 private:
  Storage& storage_;
  int64_t mark_;
  bool is_marked_ = false;
};

}  // namespace typeflat::detail
