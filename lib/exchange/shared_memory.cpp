#include "shared_memory.hpp"

#include <sys/shm.h>

#include <cstring>

#include "token.hpp"

// The token follows the data. In another namespace, the segment's number may be that of somebody else's.
namespace typeflat::detail {
namespace {

std::size_t size_with_token(int64_t size) { return as_size(size) + sizeof(int64_t); }

}  // namespace

std::unique_ptr<SharedMemory> SharedMemory::map(const Ticket& ticket) {
  const auto segment = static_cast<int>(ticket.segment);
  shmid_ds status{};
  if (shmctl(segment, IPC_STAT, &status) != 0 || status.shm_segsz != size_with_token(ticket.size))
    return nullptr;
  void* const address = shmat(segment, nullptr, 0);
  if (reinterpret_cast<std::intptr_t>(address) == -1) return nullptr;
  return std::unique_ptr<SharedMemory>(new SharedMemory(ticket, static_cast<std::byte*>(address)));
}

std::unique_ptr<SharedMemory> SharedMemory::create(int64_t size) {
  const int64_t token = random_token();
  const int segment = shmget(IPC_PRIVATE, size_with_token(size), IPC_CREAT | 0600);
  auto memory = map({segment, token, size});
  // Linux lets others attach a removed segment for as long as one process holds it.
  shmctl(segment, IPC_RMID, nullptr);
  if (memory) std::memcpy(memory->data_ + size, &token, sizeof(token));
  return memory;
}

std::unique_ptr<SharedMemory> SharedMemory::attach(const Ticket& ticket) {
  auto memory = map(ticket);
  if (!memory || std::memcmp(memory->data_ + ticket.size, &ticket.token, sizeof(ticket.token)) != 0)
    return nullptr;
  return memory;
}

SharedMemory::~SharedMemory() { shmdt(data_); }

}  // namespace typeflat::detail
