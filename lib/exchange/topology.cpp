#include "topology.hpp"

#include <numeric>
#include <unordered_map>

namespace typeflat::detail {
namespace {

int64_t own_node() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check(MPI_Get_processor_name(name.data(), &length), "MPI_Get_processor_name");
  return static_cast<int64_t>(std::hash<std::string_view>()(name.data()));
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

Topology::Topology(std::span<const int64_t> nodes) : by_place_(nodes.size()) {
  std::unordered_map<int64_t, std::size_t> seen;
  std::vector<std::size_t> places;
  for (const int64_t node : nodes) {
    const std::size_t place = places.emplace_back(seen[node]++);
    if (place == up_to_place_.size()) up_to_place_.push_back(0);
    ++up_to_place_[place];
  }
  std::partial_sum(up_to_place_.begin(), up_to_place_.end(), up_to_place_.begin());
  std::iota(by_place_.begin(), by_place_.end(), 0);
  std::ranges::stable_sort(by_place_, {}, [&](int rank) { return places[as_size(rank)]; });
}

Topology Topology::in_blocks(int ranks, int64_t ranks_per_node) {
  std::vector<int64_t> nodes(as_size(ranks));
  for (int64_t rank = 0; int64_t& node : nodes) node = rank++ / ranks_per_node;
  return Topology(nodes);
}

int Topology::ranks_at(int64_t per_node) const {
  return up_to_place_[std::min(as_size(per_node), up_to_place_.size()) - 1];
}

std::vector<int> Topology::spread(int count) const {
  std::vector<int> chosen(by_place_.begin(), by_place_.begin() + count);
  std::ranges::sort(chosen);
  return chosen;
}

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
  // Containers on one machine may have names of their own and still share memory, so that is tried anyway.
  Neighbourhood found{std::make_shared<const Topology>(group.gather(own_node())),
                      SharedCounters::among(group)};
  check(MPI_Comm_set_attr(comm, key, new Neighbourhood(found)), "MPI_Comm_set_attr");
  return found;
}

}  // namespace typeflat::detail
