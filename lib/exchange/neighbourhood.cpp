#include "neighbourhood.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace typeflat::detail {
namespace {

/// Not negative. Should two nodes get the same, their ranks will be found not to share memory.
std::int32_t label_of_host() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check(MPI_Get_processor_name(name.data(), &length), "MPI_Get_processor_name");
  return static_cast<std::int32_t>(std::hash<std::string_view>()(name.data()) & INT32_MAX);
}

/// 0 where the process's descriptors are hidden too.
std::uint64_t process_namespace_of(pid_t process) {
  struct stat status{};
  return stat(("/proc/" + std::to_string(process) + "/ns/pid").c_str(), &status) == 0 ? status.st_ino : 0;
}

struct Reach {
  All shares_memory;
  All sees_descriptors;
  auto fields() { return std::tie(shares_memory, sees_descriptors); }
};

/// Collective: what this rank, and what all, have in common with the first of their node.
std::pair<Reach, Reach> try_reach(const Group& group, const Topology& topology) {
  struct {
    SharedMemory::Ticket ticket;
    pid_t process = getpid();
    std::uint64_t processes = process_namespace_of(getpid());
  } first;
  const std::uint64_t own_processes = first.processes;
  const bool is_first = topology.rank_at(topology.node_of(group.rank()), 0) == group.rank();
  std::unique_ptr<SharedMemory> memory;
  if (is_first) Failure().attempt([&] { memory = SharedMemory::create(1); });
  if (memory) first.ticket = memory->ticket();
  share_in_node(group, topology, std::as_writable_bytes(std::span(&first, 1)));
  Reach own;
  if (!is_first) {
    own.shares_memory.value = SharedMemory::attach(first.ticket) != nullptr;
    own.sees_descriptors.value = own_processes != 0 && own_processes == first.processes &&
                                 process_namespace_of(first.process) == first.processes;
  }
  return {own, group.agree({}, own)};
}

Neighbourhood explore(const Group& group) {
  const std::int32_t label = label_of_host();
  // Containers on one machine may have names of their own and still share memory, so that is tried anyway.
  Neighbourhood found{std::make_shared<const Topology>(group.gather(label)), SharedCounters::among(group)};
  if (found.counters && found.topology->nodes() == 1) return found;
  const auto [own, all] = try_reach(group, *found.topology);
  found.sees_first_of_node = all.sees_descriptors.value;
  if (!all.shares_memory.value)
    found.topology =
        std::make_shared<const Topology>(group.gather(own.shares_memory.value ? label : ~group.rank()));
  return found;
}

/// Duplicates of a communicator inherit what is kept under this.
int neighbourhood_key() {
  const auto copy = [](MPI_Comm, int, void*, void* kept, void* copied, int* is_copied) {
    *static_cast<Neighbourhood**>(copied) = new Neighbourhood(*static_cast<Neighbourhood*>(kept));
    *is_copied = 1;
    return MPI_SUCCESS;
  };
  const auto drop = [](MPI_Comm, int, void* kept, void*) {
    delete static_cast<Neighbourhood*>(kept);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(copy, drop, &key, nullptr), "MPI_Comm_create_keyval");
  return key;
}

}  // namespace

Neighbourhood Neighbourhood::of(MPI_Comm comm, const Group& group) {
  if (group.size() == 1) {
    static const auto alone = std::make_shared<const Topology>(Topology::in_blocks(1, 1));
    return {alone, nullptr};
  }
  static const int key = neighbourhood_key();
  Neighbourhood* kept = nullptr;
  int is_kept = 0;
  check(MPI_Comm_get_attr(comm, key, static_cast<void*>(&kept), &is_kept), "MPI_Comm_get_attr");
  if (is_kept != 0) return *kept;
  const Neighbourhood found = explore(group);
  check(MPI_Comm_set_attr(comm, key, new Neighbourhood(found)), "MPI_Comm_set_attr");
  return found;
}

void share_in_node(const Group& group, const Topology& topology, std::span<std::byte> value) {
  constexpr int tag = 0;  // The group's users take others.
  const int node = topology.node_of(group.rank());
  const auto size = static_cast<int>(value.size());
  if (const int first = topology.rank_at(node, 0); first != group.rank())
    return check(MPI_Recv(value.data(), size, MPI_BYTE, first, tag, group.comm(), MPI_STATUS_IGNORE),
                 "MPI_Recv");
  for (int place = 1; place < topology.size_of(node); ++place)
    check(MPI_Send(value.data(), size, MPI_BYTE, topology.rank_at(node, place), tag, group.comm()),
          "MPI_Send");
}

}  // namespace typeflat::detail
