#include "orders.hpp"

namespace typeflat::detail {

Orders::Orders(Party& party, const Room& room, int64_t items_at, int64_t most_items)
    : party_(party), room_(room), items_at_(items_at) {
  std::size_t members = 0;
  for (const Supplier& supplier : party.plan->duties.suppliers) members += supplier.members.size();
  entries_.reserve(as_size(most_items));
  orders_.reserve(members);
  messages_.reserve(2 * static_cast<int64_t>(members));
}

void Orders::write_orders(std::span<const Entry> entries, Order order) {
  const Supplier& supplier = party_.plan->duties.suppliers[entries[0].supplier];
  order.items = std::ssize(entries);
  order.period = supplier.period;
  if (supplier.period > 0) order.arrangement = Arrangement::Merged;
  const std::size_t first = orders_.size();
  for (const Supplier::Member& member : supplier.members) {
    order.member = member;
    orders_.push_back({order});
  }
  auto* item = reinterpret_cast<Order::Item*>(room_.data.get() + order.items_at);
  for (const auto& [index, stretch, offset] : entries) {
    *item++ = {stretch.hull(), supplier.period > 0 ? offset - stretch.begin : offset};
    if (supplier.period == 0) {
      orders_.back().order.bytes += stretch.size();
      continue;
    }
    const auto begin = std::div(stretch.begin, supplier.period);
    const auto end = std::div(stretch.end, supplier.period);
    for (Sent& sent : std::span(orders_).subspan(first)) {
      const Supplier::Member& member = sent.order.member;
      const auto held = [&](int64_t inside) {
        return std::clamp<int64_t>(inside - member.phase, 0, member.run);
      };
      sent.order.bytes += ((end.quot - begin.quot) * member.run) + held(end.rem) - held(begin.rem);
    }
  }
}

void Orders::send(bool is_as_in_file, int64_t end_of_file) {
  orders_.clear();
  messages_.clear();
  std::ranges::stable_sort(entries_, {}, &Entry::supplier);
  for (auto first = entries_.begin(), last = first; first != entries_.end(); first = last) {
    last = std::ranges::upper_bound(first, entries_.end(), first->supplier, {}, &Entry::supplier);
    write_orders({first, last},
                 {.room = room_.key,
                  .items_at = items_at_ + ((first - entries_.begin()) * int64_t{sizeof(Order::Item)}),
                  .arrangement = is_as_in_file ? Arrangement::AsInFile : Arrangement::Packed,
                  .end_of_file = end_of_file});
  }
  entries_.clear();
  const Group& group = party_.group();
  for (auto& [order, is_filled] : orders_) {
    if (order.bytes == 0 || order.member.rank == group.rank()) continue;
    messages_.receive(group, order.member.rank, AnswerTag, &is_filled, sizeof(bool));
    messages_.send(group, order.member.rank, OrderTag, &order, sizeof(order));
    ++party_.report.messages;
  }
  for (auto& [order, is_filled] : orders_) {
    if (order.member.rank == group.rank()) is_filled = party_.client.fill(order, room_.data.get());
  }
}

}  // namespace typeflat::detail
