#include "client.hpp"

#include "normalise.hpp"
#include "operation/channel.hpp"
#include "stopwatch.hpp"

namespace typeflat::detail {

void Client::progress() {
  while (!is_done()) {
    int has_order = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, OrderTag, group_.comm(), &has_order, &status), "MPI_Iprobe");
    if (has_order == 0) return;
    Order order;
    check(MPI_Recv(&order, sizeof(order), MPI_BYTE, status.MPI_SOURCE, OrderTag, group_.comm(),
                   MPI_STATUS_IGNORE),
          "MPI_Recv");
    std::byte* room = nullptr;
    failure_.attempt([&] {
      Room& known = rooms_[order.room.ticket.token];
      if (!known.data) known = Room::enter(order.room);
      room = known.data.get();
    });
    const bool is_filled = fill(order, room);
    // The server has posted its receive.
    check(MPI_Send(&is_filled, sizeof(bool), MPI_BYTE, status.MPI_SOURCE, AnswerTag, group_.comm()),
          "MPI_Send");
  }
}

bool Client::fill(const Order& order, std::byte* room) {
  left_ -= order.bytes;
  const Stopwatch watch(report_.copy_seconds);
  failure_.attempt([&] {
    const auto* const items = reinterpret_cast<const Order::Item*>(room + order.items_at);
    for (const Order::Item& item : std::span(items, as_size(order.items))) copy(order, item, room);
  });
  return !failure_.error();
}

std::byte* Client::in_place(const Stretch& stretch) const {
  std::byte* const run = request_.memory().in_place();
  return run != nullptr ? run + request_.file().below(stretch.lower()).size() : nullptr;
}

void Client::copy(const Order& order, const Order::Item& item, std::byte* room) {
  const Stretch& file = request_.file();
  const Stretch own = file.from(item.file.lower).below(std::min(item.file.upper, order.end_of_file));
  if (own.empty()) return;
  const int64_t begin = own.begin - file.begin;
  const int64_t end = own.end - file.begin;
  std::byte* const base = address_at(room, item.offset);
  switch (order.arrangement) {
    case Arrangement::Packed: request_.memory().copy(flow_, base, begin, end); break;
    case Arrangement::Merged:
      copy_through({&pattern_of(order), order.member.phase, begin, end}, base, begin);
      break;
    case Arrangement::AsInFile: copy_through(own, base, begin); break;
  }
  moved_ += own.size();
}

const Pattern& Client::pattern_of(const Order& order) {
  const std::pair key(order.period, order.member.run);
  if (const auto known = merging_.find(key); known != merging_.end()) return known->second;
  const NodePtr run = make_run(order.member.run, Element());
  return merging_.try_emplace(key, make_repeat(request_.file().size() / run->size, order.period, run))
      .first->second;
}

void Client::copy_through(Stretch image, std::byte* base, int64_t position) {
  Memory& memory = request_.memory();
  if (std::byte* const run = memory.in_place()) {
    if (flow_ == Write) return image.scatter(run + position, base, 0);
    return image.gather(base, 0, run + position);
  }
  std::byte* const staging = staging_.make_room(thresholds::client_staging);
  for (const int64_t end = image.end; image.begin < end; position += image.size(), image.begin = image.end) {
    image.end = std::min(end, image.begin + thresholds::client_staging);
    if (flow_ == Read) image.gather(base, 0, staging);
    memory.copy(flow_, staging, position, position + image.size());
    if (flow_ == Write) image.scatter(staging, base, 0);
  }
}

}  // namespace typeflat::detail
