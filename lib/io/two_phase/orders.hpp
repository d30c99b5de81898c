#pragma once

#include "party.hpp"

namespace typeflat::detail {

/// A server's orders for one part of its room, from when they are written down until all are answered.
class Orders {
 public:
  /// What the items take in the room. It keeps the next part aligned to cache lines.
  static int64_t room_for(int64_t items) { return divide_up(items * int64_t{sizeof(Order::Item)}, 64) * 64; }

  /// Nothing is allocated after this.
  Orders(Party& party, const Room& room, int64_t items_at, int64_t most_items);

  [[nodiscard]] int64_t size() const { return std::ssize(entries_); }
  /// `stretch` of the source's pattern lies packed at `offset` of the room, or else the file lies there.
  void add(const Source& source, const Stretch& stretch, int64_t offset) {
    entries_.push_back({source.supplier, stretch, offset});
  }
  /// Sends what was added, and fills this rank's own.
  void send(bool is_as_in_file = false, int64_t end_of_file = INT64_MAX);
  [[nodiscard]] bool are_answered() { return messages_.are_done(); }
  /// Once they are answered.
  [[nodiscard]] bool are_filled() const { return std::ranges::all_of(orders_, &Sent::is_filled); }

 private:
  struct Entry {
    std::size_t supplier;
    Stretch stretch;
    int64_t offset;
  };
  struct Sent {
    Order order;
    bool is_filled = true;
  };

  /// Adds an order for each member of the entries' supplier.
  void write_orders(std::span<const Entry> entries, Order order);

  Party& party_;
  const Room& room_;
  int64_t items_at_;
  std::vector<Entry> entries_;
  std::vector<Sent> orders_;
  Messages messages_;
};

}  // namespace typeflat::detail
