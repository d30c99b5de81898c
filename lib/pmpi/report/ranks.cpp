#include "ranks.hpp"

#include <cstring>
#include <mutex>
#include <numeric>
#include <set>
#include <span>

#include "host.hpp"

namespace typeflat::pmpi {
namespace {

/// Each circle's ranks in the world, rising. All ranks go through theirs in this one order, so none waits for
/// ever. Accounts thus also move on from one circle to the next, towards rank 0. Never destroyed:
/// MPI_Finalize may be called from a handler that runs at exit.
auto& circles = *new std::set<std::vector<int>, std::greater<>>();
std::mutex circles_mutex;

/// Accounts on their way to another rank of the same build.
struct Packer {
  std::string bytes;

  template <class Tally>
  void add(Tally& tally) {
    if constexpr (std::is_trivially_copyable_v<Tally>) {
      bytes.append(reinterpret_cast<const char*>(&tally), sizeof(tally));
    } else if constexpr (requires { tally.entries; }) {
      std::size_t count = tally.entries.size();
      add(count);
      for (auto& [name, entry] : tally.entries) {
        bytes.append(name.c_str(), name.size() + 1);
        add(entry);
      }
    } else {
      std::apply([&](auto&... fields) { (add(fields), ...); }, tally.fields());
    }
  }
};

struct Unpacker {
  const char* next;

  template <class Tally>
  void take(Tally& tally) {
    if constexpr (std::is_trivially_copyable_v<Tally>) {
      std::memcpy(static_cast<void*>(&tally), std::exchange(next, next + sizeof(tally)), sizeof(tally));
    } else if constexpr (requires { tally.entries; }) {
      std::size_t count = 0;
      for (take(count); count > 0; --count) {
        const std::string_view name = next;
        next += name.size() + 1;
        take(tally[name]);
      }
    } else {
      std::apply([&](auto&... fields) { (take(fields), ...); }, tally.fields());
    }
  }
};

void send_accounts(Accounts accounts, int target, MPI_Comm comm) {
  Packer packer;
  packer.add(accounts);
  MPI_Send(packer.bytes.data(), static_cast<int>(packer.bytes.size()), MPI_BYTE, target, 0, comm);
}

Accounts receive_accounts(int source, MPI_Comm comm) {
  MPI_Status status;
  int size = 0;
  check(MPI_Probe(source, 0, comm, &status), "MPI_Probe");
  MPI_Get_count(&status, MPI_BYTE, &size);
  std::string bytes(as_size(size), '\0');
  check(MPI_Recv(bytes.data(), size, MPI_BYTE, source, 0, comm, MPI_STATUS_IGNORE), "MPI_Recv");
  Accounts accounts;
  Unpacker{bytes.data()}.take(accounts);
  return accounts;
}

/// Along a binomial tree.
void sum_to_first(Accounts& accounts, MPI_Comm comm) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  for (int step = 1; step < size; step *= 2) {
    if ((rank & step) != 0) return send_accounts(std::exchange(accounts, {}), rank - step, comm);
    if (rank + step < size) accounts.merge(receive_accounts(rank + step, comm));
  }
}

class RankGroup {
 public:
  explicit RankGroup(MPI_Comm comm) { check(MPI_Comm_group(comm, &group_), "MPI_Comm_group"); }
  RankGroup(const RankGroup& whole, std::span<const int> ranks) {
    check(MPI_Group_incl(whole.group_, static_cast<int>(ranks.size()), ranks.data(), &group_),
          "MPI_Group_incl");
  }
  RankGroup(const RankGroup&) = delete;
  RankGroup& operator=(const RankGroup&) = delete;
  ~RankGroup() { MPI_Group_free(&group_); }
  [[nodiscard]] MPI_Group get() const { return group_; }

 private:
  MPI_Group group_ = MPI_GROUP_NULL;
};

}  // namespace

void join_circle(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  if (size == 1) return;
  std::vector<int> ranks(as_size(size));
  std::iota(ranks.begin(), ranks.end(), 0);
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness);
  if (likeness == MPI_UNEQUAL) {
    const std::vector<int> own = ranks;
    MPI_Group_translate_ranks(RankGroup(comm).get(), size, own.data(), RankGroup(MPI_COMM_WORLD).get(),
                              ranks.data());
    std::erase(ranks, MPI_UNDEFINED);  // Those that were spawned, or connected to, have a world of their own.
    std::ranges::sort(ranks);
  }
  const std::lock_guard guard(circles_mutex);
  circles.insert(std::move(ranks));
}

bool sum_over_circles(Accounts& accounts) {
  int world_size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  // Every rank is in a circle of the whole world, if there is one, and needs no other.
  const auto whole = std::ranges::find(circles, as_size(world_size), &std::vector<int>::size);
  if (whole != circles.end()) circles = {*whole};
  const RankGroup world(MPI_COMM_WORLD);
  for (const std::vector<int>& circle : circles) {
    MPI_Comm comm = MPI_COMM_NULL;
    check(MPI_Comm_create_group(MPI_COMM_WORLD, RankGroup(world, circle).get(), 0, &comm),
          "MPI_Comm_create_group");
    sum_to_first(accounts, comm);
    MPI_Comm_free(&comm);
  }
  return !circles.empty() && accounts.ranks > 0;
}

}  // namespace typeflat::pmpi
