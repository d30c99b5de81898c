#include "trial.hpp"

#include <algorithm>
#include <cstring>

#include "contents.hpp"
#include "descriptor.hpp"

namespace typeflat::bench::jobs {
namespace {

/// Whose part this rank plays. It reads what a rank of the other half wrote, so seldom from its own cache.
int role(Direction direction) {
  return direction == Direction::Write ? world_rank() : (world_rank() + (world_size() / 2)) % world_size();
}

Facts facts_of(const Part& part, const std::vector<Placement>& placements) {
  int64_t bytes = 0;
  int64_t end = part.existing_size;
  int64_t runs = 0;
  for (const Placement& placement : placements) {
    bytes += placement.memory.size();
    runs += std::ssize(placement.runs);
    for (const auto [offset, length] : placement.runs) end = std::max(end, offset + length);
  }
  return {.bytes = over_ranks(MPI_SUM, bytes),
          .file_size = over_ranks(MPI_MAX, end),
          .calls = std::ssize(placements) * part.files,
          .most_runs = over_ranks(MPI_MAX, runs * part.files),
          .files = part.files,
          .form = part.form,
          .is_routable = part.is_routable};
}

List share_of(int64_t file_size) {
  const auto start = [&](int rank) {
    return rank == world_size() ? file_size : file_size / 8 * rank / world_size() * 8;
  };
  return {{start(world_rank()), start(world_rank() + 1) - start(world_rank())}};
}

List surroundings_of(const std::vector<Placement>& placements) {
  constexpr int64_t margin = 64 * kib;
  List regions;
  for (const Placement& placement : placements) {
    for (const auto [offset, length] : placement.runs)
      regions.push_back({std::max<int64_t>(0, offset - margin) / 8 * 8, length + (2 * margin)});
  }
  return regions;
}

/// A hypervisor may take back pages that lie free, and the first write to one then costs five times as much.
/// Filling and deleting a local file just before a run gives every method pages that are present.
void warm_free_pages(const Bytes& data) {
  const ScratchFile scratch(data, MPI_COMM_SELF);
  const ScratchFile spare(data, MPI_COMM_SELF);
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

Trial::Trial(Job job, const Options& options, ScratchFolder& folder)
    : job_(std::move(job)), syncs_(options.syncs), folder_(folder) {
  HostTypes host;
  const Part part = job_.part(host, role(Direction::Write));
  const std::vector<Placement> placements = placements_of(part);
  facts_ = facts_of(part, placements);
  is_existing_ = part.existing_size > 0 || (options.is_existing && !part.is_sparse);
  is_uncached_ = part.is_uncached || options.is_uncached;
  checked_regions_ = part.is_sparse ? surroundings_of(placements) : share_of(facts_.file_size);
  written_ = memory_of(part, placements);
  const Part other = job_.part(host, role(Direction::Read));
  expected_ = memory_of(other, placements_of(other));
}

Outcome Trial::run(const Method& method, bool measures_memory) {
  Paths paths(at(facts_.files));
  std::ranges::generate(paths, [&] { return folder_.new_path(); });
  if (is_existing_ && world_rank() == 0) {
    for (int file = 0; file < facts_.files; ++file) make_existing(paths[at(file)], file, facts_.file_size);
  }
  found_.assign(expected_.size(), std::byte{});

  Outcome outcome;
  const auto measure = [&](Direction direction) {
    // New types, which no method has cached.
    HostTypes host;
    const Part part = job_.part(host, role(direction));
    if (part.is_second) rehearse(part, method, direction, paths);
    if (direction == Direction::Write || is_uncached_) warm_free_pages(written_);
    double seconds = 0;
    const auto timed = [&] { seconds = time_collective([&] { play(part, method, direction, paths); }); };
    if (measures_memory) {
      outcome.added_memory = std::max(outcome.added_memory, added_memory(timed));
    } else {
      timed();
    }
    return seconds;
  };
  outcome.write_seconds = measure(Direction::Write);
  if (is_uncached_) {
    for (const std::string& path : paths) Descriptor(path, O_RDWR).drop_from_cache();
  }
  outcome.read_seconds = measure(Direction::Read);
  MPI_Allreduce(MPI_IN_PLACE, &outcome.added_memory, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);

  const bool has_read_right =
      found_.empty() || std::memcmp(found_.data(), expected_.data(), found_.size()) == 0;
  outcome.is_right = over_ranks(MPI_MIN, has_read_right ? 1 : 0) == 1;
  for (int file = 0; file < facts_.files; ++file) {
    if (!holds_the_job(paths[at(file)], file, method)) outcome.is_right = false;
    if (world_rank() == 0) unlink(paths[at(file)].c_str());
  }
  return outcome;
}

void Trial::play(const Part& part, const Method& method, Direction direction, const Paths& paths) {
  const bool writes = direction == Direction::Write;
  std::byte* memory = (writes ? written_ : found_).data();
  for (const std::string& path : paths) {
    const auto file = open_file(method, path, direction, part.form);
    for (const Step& step : part.steps) std::visit([&](const auto& one) { file->play(one, memory); }, step);
    if (writes && syncs_) file->sync();
    file->close();
    memory += part.memory_size;
  }
}

void Trial::rehearse(const Part& part, const Method& method, Direction direction, const Paths& paths) {
  if (direction == Direction::Read) {
    play(part, method, direction, paths);
    std::ranges::fill(found_, std::byte{});
    if (!is_uncached_) return;
    for (const std::string& path : paths) Descriptor(path, O_RDWR).drop_from_cache();
    return;
  }
  Paths others(paths.size());
  std::ranges::generate(others, [&] { return folder_.new_path(); });
  play(part, method, direction, others);
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() != 0) return;
  for (const std::string& path : others) unlink(path.c_str());
}

bool Trial::holds_the_job(const std::string& path, int file, const Method& method) const {
  const bool has_its_size =
      over_ranks(MPI_MAX, std::abs(Descriptor(path, O_RDONLY).size() - facts_.file_size)) == 0;
  // MPI leaves the holes of a new file undefined, and ROMIO makes use of that.
  if (method.interface == Interface::Host && !is_existing_ && facts_.has_gaps()) return has_its_size;
  const Census census = take_census(path, file, checked_regions_, is_existing_);
  const int64_t data = over_ranks(MPI_SUM, census.data);
  const int64_t wrong = over_ranks(MPI_SUM, census.wrong);
  return has_its_size && data == facts_.bytes && wrong == 0;
}

}  // namespace typeflat::bench::jobs
