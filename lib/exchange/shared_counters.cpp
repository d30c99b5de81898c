#include "shared_counters.hpp"

namespace typeflat::detail {

std::shared_ptr<SharedCounters> SharedCounters::among(const Group& group) {
  std::unique_ptr<SharedMemory> memory;
  Failure failure;
  if (group.is_root()) failure.attempt([&] { memory = SharedMemory::create(sizeof(Slots)); });
  SharedMemory::Ticket ticket = memory ? memory->ticket() : SharedMemory::Ticket{};
  check(MPI_Bcast(&ticket, sizeof(ticket), MPI_BYTE, 0, group.comm()), "MPI_Bcast");
  if (!group.is_root()) failure.attempt([&] { memory = SharedMemory::attach(ticket); });
  if (!group.agree(failure, All{memory != nullptr}).value) return nullptr;
  return std::make_shared<SharedCounters>(std::move(memory));
}

std::optional<int64_t> SharedCounters::take(int users) {
  for (Slot& slot : slots()) {
    if (int none = 0; !slot.users.compare_exchange_strong(none, users)) continue;
    slot.value = 0;
    return &slot - slots().data();
  }
  return std::nullopt;
}

}  // namespace typeflat::detail
