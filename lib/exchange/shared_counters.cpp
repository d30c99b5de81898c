#include "shared_counters.hpp"

#include <sys/shm.h>

#include "token.hpp"

namespace typeflat::detail {
namespace {

struct Offer {
  Highest segment{-1};
  Highest token;
  auto fields() { return std::tie(segment, token); }
};

/// In another namespace, the number may be that of somebody else's segment.
std::shared_ptr<SharedCounters> attach(int segment, std::size_t size) {
  shmid_ds status{};
  if (shmctl(segment, IPC_STAT, &status) != 0 || status.shm_segsz != size) return nullptr;
  void* const address = shmat(segment, nullptr, 0);
  return reinterpret_cast<std::intptr_t>(address) == -1 ? nullptr : std::make_shared<SharedCounters>(address);
}

}  // namespace

std::shared_ptr<SharedCounters> SharedCounters::among(const Group& group) {
  std::shared_ptr<SharedCounters> counters;
  Offer offer;
  Failure failure;
  failure.attempt([&] {
    if (!group.is_root()) return;
    const int64_t token = random_token();
    const int segment = shmget(IPC_PRIVATE, sizeof(Block), IPC_CREAT | 0600);
    counters = attach(segment, sizeof(Block));
    // Linux lets others attach a removed segment for as long as one process holds it.
    shmctl(segment, IPC_RMID, nullptr);
    if (!counters) return;
    counters->block_->token = token;
    offer = {{segment}, {token}};
  });
  offer = group.agree(failure, offer);
  failure.attempt([&] {
    if (!group.is_root()) counters = attach(static_cast<int>(offer.segment.value), sizeof(Block));
  });
  const bool is_same = counters && counters->block_->token == offer.token.value;
  return group.agree(failure, All{is_same}).value ? counters : nullptr;
}

SharedCounters::~SharedCounters() { shmdt(block_); }

std::optional<int64_t> SharedCounters::take(int users) {
  for (Slot& slot : block_->slots) {
    if (int none = 0; !slot.users.compare_exchange_strong(none, users)) continue;
    slot.value = 0;
    return &slot - block_->slots.data();
  }
  return std::nullopt;
}

}  // namespace typeflat::detail
