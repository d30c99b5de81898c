#pragma once

#include "shared_memory.hpp"

namespace typeflat::detail {

/// A buffer of one rank, which the others of its node copy to and from. Its owner and its guests keep small
/// ones for the next call, since each must fault the pages in.
struct Room {
  struct Key {
    SharedMemory::Ticket ticket;
    bool is_kept = false;
  };

  std::shared_ptr<std::byte> data;  ///< Null if the system refused.
  Key key;

  /// Uninitialised, and in private memory unless it `has_guests`.
  static Room take(int64_t size, bool has_guests);
  /// Another rank's, or throws.
  static Room enter(const Key& key);
};

}  // namespace typeflat::detail
