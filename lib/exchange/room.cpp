#include "room.hpp"

#include <bit>
#include <map>
#include <mutex>

#include "spare_buffers.hpp"

namespace typeflat::detail {
namespace {

/// Untouched pages cost nothing, so a few sizes serve all calls.
constexpr int64_t least_room = int64_t{4} << 20;
constexpr int64_t most_rooms_kept = int64_t{32} << 20;

struct KeptRoom {
  std::unique_ptr<SharedMemory> memory;
  bool is_taken = false;
};

struct Rooms {
  std::mutex mutex;
  std::multimap<int64_t, KeptRoom> own;  ///< By size.
  int64_t own_size = 0;
  std::map<int64_t, std::shared_ptr<SharedMemory>> entered;  ///< By token.
};

/// Never destroyed: a room may come back from a handler that runs at exit.
Rooms& rooms() {
  static Rooms& all = *new Rooms();
  return all;
}

Room room_in(const std::shared_ptr<SharedMemory>& memory, bool is_kept) {
  if (!memory) return {};
  return {{memory, memory->data()}, {memory->ticket(), is_kept}};
}

/// Null if another would be too much to keep.
KeptRoom* take_kept(int64_t size) {
  Rooms& all = rooms();
  const std::lock_guard guard(all.mutex);
  auto found = all.own.lower_bound(size);
  while (found != all.own.end() && found->second.is_taken) ++found;
  if (found == all.own.end()) {
    size = std::max(least_room, static_cast<int64_t>(std::bit_ceil(as_size(size))));
    auto memory = all.own_size + size <= most_rooms_kept ? SharedMemory::create(size) : nullptr;
    if (!memory) return nullptr;
    found = all.own.emplace(size, KeptRoom{std::move(memory)});
    all.own_size += size;
  }
  found->second.is_taken = true;
  return &found->second;
}

}  // namespace

Room Room::take(int64_t size, bool has_guests) {
  if (!has_guests) return {take_buffer(size), {}};
  KeptRoom* const kept = take_kept(size);
  if (kept == nullptr) return room_in(SharedMemory::create(size), false);
  const auto give_back = [kept](SharedMemory* /*memory*/) {
    const std::lock_guard guard(rooms().mutex);
    kept->is_taken = false;
  };
  return room_in({kept->memory.get(), give_back}, true);
}

Room Room::enter(const Key& key) {
  Rooms& all = rooms();
  const std::lock_guard guard(all.mutex);
  if (const auto known = all.entered.find(key.ticket.token); known != all.entered.end())
    return room_in(known->second, true);
  const std::shared_ptr<SharedMemory> memory = SharedMemory::attach(key.ticket);
  if (!memory)
    fail(ErrorClass::NoMem, "the shared memory of another rank of this node could not be attached");
  if (key.is_kept) all.entered.emplace(key.ticket.token, memory);
  return room_in(memory, key.is_kept);
}

}  // namespace typeflat::detail
