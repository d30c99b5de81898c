#include "routing.hpp"

#include <numeric>

namespace typeflat::bench::jobs {

void Routing::End::allocate() {
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  indices.resize(at(starts.back()) + at(counts.back()));
  staged.resize(indices.size());
}

Routing::Routing(const List& map, int64_t total) {
  const int64_t length = (total + world_size() - 1) / world_size();
  block_.offset = std::min(total, length * world_rank());
  block_.length = std::min(length, total - block_.offset);
  for (const Segment& run : map) ++own_end_.counts[at(run.offset / 8 / length)];
  MPI_Alltoall(own_end_.counts.data(), 1, MPI_INT, block_end_.counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
  own_end_.allocate();
  block_end_.allocate();
  Ints next = own_end_.starts;
  Ints in_block(map.size());
  for (int index = 0; const Segment& run : map) {
    const std::size_t slot = at(next[at(run.offset / 8 / length)]++);
    own_end_.indices[slot] = index++;
    in_block[slot] = static_cast<int>(run.offset / 8 % length);
  }
  MPI_Alltoallv(in_block.data(), own_end_.counts.data(), own_end_.starts.data(), MPI_INT,
                block_end_.indices.data(), block_end_.counts.data(), block_end_.starts.data(), MPI_INT,
                MPI_COMM_WORLD);
}

void Routing::to_block(const double* own, double* block) { move(own, own_end_, block_end_, block); }
void Routing::from_block(const double* block, double* own) { move(block, block_end_, own_end_, own); }

void Routing::move(const double* source, End& from, End& to, double* destination) {
  for (std::size_t i = 0; i < from.indices.size(); ++i) from.staged[i] = source[from.indices[i]];
  MPI_Alltoallv(from.staged.data(), from.counts.data(), from.starts.data(), MPI_DOUBLE, to.staged.data(),
                to.counts.data(), to.starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
  for (std::size_t i = 0; i < to.indices.size(); ++i) destination[to.indices[i]] = to.staged[i];
}

}  // namespace typeflat::bench::jobs
