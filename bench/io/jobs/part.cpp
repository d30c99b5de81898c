#include "part.hpp"

namespace typeflat::bench::jobs {

Placement placement_of(const View& view, const Transfer& transfer) {
  const Layout memory = contiguous(transfer.count, flatten(transfer.type));
  if (memory.size() == 0) return {memory, transfer.memory_offset, {}};
  const Layout tile = flatten(view.filetype);
  const int64_t begin = transfer.offset * size_of(view.etype);
  const int64_t end = begin + memory.size();
  List runs = contiguous((end / tile.size()) + 1, tile).slice(begin, end).segment_list();
  for (Segment& run : runs) run.offset += view.displacement;
  return {memory, transfer.memory_offset, std::move(runs)};
}

Placement placement_of(const Scatter& scatter) {
  List runs;
  for (int variable = 0; variable < scatter.variables; ++variable) {
    const int64_t start = variable * scatter.variable_size;
    for (const auto [offset, length] : scatter.map) runs.push_back({start + offset, length});
  }
  return {contiguous(total_length(runs), flatten(MPI_BYTE)), scatter.memory_offset, std::move(runs)};
}

std::vector<Placement> placements_of(const Part& part) {
  std::vector<Placement> placements;
  View latest;
  for (const Step& step : part.steps) {
    if (const auto* view = std::get_if<View>(&step)) latest = *view;
    if (const auto* transfer = std::get_if<Transfer>(&step))
      placements.push_back(placement_of(latest, *transfer));
    if (const auto* scatter = std::get_if<Scatter>(&step)) placements.push_back(placement_of(*scatter));
  }
  return placements;
}

int size_of(MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  return size;
}

int64_t total_length(const List& runs) {
  int64_t total = 0;
  for (const Segment& run : runs) total += run.length;
  return total;
}

int64_t over_ranks(MPI_Op operation, int64_t value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, MPI_COMM_WORLD);
  return value;
}

}  // namespace typeflat::bench::jobs
