#pragma once

#include <memory>

#include "check.hpp"

namespace typeflat::detail {

/// Zeroed memory that other processes of the node can attach. It has no name in any folder, and goes with the
/// last process that holds it, however that ends. Pages cost nothing until they are touched.
class SharedMemory {
 public:
  /// What another process needs in order to attach, for as long as any process holds the memory.
  struct Ticket {
    int64_t segment = -1;
    int64_t token = 0;
    int64_t size = 0;
  };

  /// Null if the system refuses.
  static std::unique_ptr<SharedMemory> create(int64_t size);
  /// Null if this process does not reach that memory, as on another node or in another container.
  static std::unique_ptr<SharedMemory> attach(const Ticket& ticket);

  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  [[nodiscard]] const Ticket& ticket() const { return ticket_; }
  /// Aligned to a page.
  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] int64_t size() const { return ticket_.size; }

 private:
  SharedMemory(const Ticket& ticket, std::byte* data) : ticket_(ticket), data_(data) {}
  static std::unique_ptr<SharedMemory> map(const Ticket& ticket);

  Ticket ticket_;
  std::byte* data_;
};

}  // namespace typeflat::detail
