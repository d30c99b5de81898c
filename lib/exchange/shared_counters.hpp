#pragma once

#include <atomic>
#include <memory>

#include "group.hpp"

namespace typeflat::detail {

/// Counters in memory that all ranks of a group have shown to share. It has no name in any folder, and goes
/// with the last process that holds it, however that ends.
class SharedCounters {
 public:
  /// Collective. Null on every rank unless all reach the same memory.
  static std::shared_ptr<SharedCounters> among(const Group& group);

  explicit SharedCounters(void* address) : block_(static_cast<Block*>(address)) {}
  SharedCounters(const SharedCounters&) = delete;
  SharedCounters& operator=(const SharedCounters&) = delete;
  ~SharedCounters();

  /// The index of a counter that nobody uses, set to 0, for `users` to leave. Nothing if all are taken.
  std::optional<int64_t> take(int users);
  void leave(int64_t index) { --block_->slots.at(as_size(index)).users; }
  std::atomic<int64_t>& operator[](int64_t index) { return block_->slots.at(as_size(index)).value; }

 private:
  struct Slot {
    std::atomic<int64_t> value;
    std::atomic<int> users;
  };
  struct Block {
    int64_t token;
    std::array<Slot, 4095> slots;
  };

  Block* block_;
};

}  // namespace typeflat::detail
