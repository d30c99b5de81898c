#pragma once

#include <atomic>
#include <memory>

#include "group.hpp"
#include "shared_memory.hpp"

namespace typeflat::detail {

/// Counters in memory that all ranks of a group have shown to share.
class SharedCounters {
 public:
  /// Collective. Null on every rank unless all reach the same memory.
  static std::shared_ptr<SharedCounters> among(const Group& group);

  explicit SharedCounters(std::unique_ptr<SharedMemory> memory) : memory_(std::move(memory)) {}

  /// The index of a counter that nobody uses, set to 0, for `users` to leave. Nothing if all are taken.
  std::optional<int64_t> take(int users);
  void leave(int64_t index) { --slots().at(as_size(index)).users; }
  std::atomic<int64_t>& operator[](int64_t index) { return slots().at(as_size(index)).value; }

 private:
  struct Slot {
    std::atomic<int64_t> value;
    std::atomic<int> users;
  };
  using Slots = std::array<Slot, 4095>;

  Slots& slots() { return *reinterpret_cast<Slots*>(memory_->data()); }

  std::unique_ptr<SharedMemory> memory_;
};

}  // namespace typeflat::detail
