#pragma once

#include "choose/settings.hpp"
#include "driver/locks.hpp"
#include "two_phase/plan.hpp"

namespace typeflat::detail {

/// What the operations on one open file share.
struct Channel {
  Channel(const Group& ranks, const Quirks& ways, std::unique_ptr<Driver> driver)
      : group(ranks), quirks(ways), storage(std::move(driver)), locks(storage) {}

  const Group& group;
  const Quirks& quirks;
  Storage storage;
  Locks locks;
  Settings settings;

  bool is_atomic = false;                        ///< Never in a file that is read-only.
  std::atomic<bool> has_view_with_gaps = false;  ///< On any rank.
  std::atomic<bool> has_written = false;         ///< Since the last sync.
  std::atomic<bool> has_written_own = false;     ///< Directly, since the last exchange.
  std::atomic<bool> is_gathering = false;        ///< Whether the latest write was a gathered one.
  /// Of the latest two-phase call. All ranks have one, or none.
  std::shared_ptr<ExchangePlan> plan;
};

enum Tag : std::uint8_t {
  PatternTag = 1,
  CourierTag,
  OrderTag,
  AnswerTag,
  DataTag,
  ShortTag,
  PieceTag,
  DoneTag,
  FailedTag
};

}  // namespace typeflat::detail
