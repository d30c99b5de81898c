#include "catch.hpp"
#include "cluster.hpp"
#include "info.hpp"
#include "neighbourhood.hpp"
#include "pretended_nodes.hpp"
#include "requests.hpp"
#include "sample.hpp"
#include "scratch_folder.hpp"
#include "setting.hpp"
#include "simulation.hpp"

// Files on several nodes: who opens them, and the ways of data between the nodes.
namespace typeflat::test {
namespace {

Numbers offsets_in(const detail::Stretch& request) {
  Numbers offsets;
  request.for_each_batch([&](std::span<const Segment> runs) {
    for (const auto [offset, length] : runs) {
      for (int64_t i = 0; i < length; ++i) offsets.push_back(offset + i);
    }
  });
  return offsets;
}

/// Writes a shape in which a rank may be idle, cuts the file short, and reads it back. Returns the messages
/// between nodes of the write.
int64_t write_and_read(MPI_Comm comm, std::string_view shape, int64_t seed) {
  Random random(seed);
  const Info info{{"typeflat_local", "disable"},
                  {"typeflat_exchange", "enable"},
                  {"typeflat_exclusive", "enable"},
                  {"striping_unit", std::to_string(random.pick<int64_t>({500, 4096}))},
                  {"striping_factor", std::to_string(random.pick<int64_t>({0, 2, 7}))},
                  {"cb_buffer_size", std::to_string(random.pick<int64_t>({0, 3000, 20000}))}};
  INFO(shape << ", seed " << seed << " on rank " << world_rank() << ", " << info.text());
  const auto requests = bench::scale::requests_of(shape, world_size(), random.between(5000, 30000));
  const bench::scale::Job job(requests);
  const int64_t idle = random.between(0, 2 * int64_t{world_size()});
  const int64_t spacing = random.between(1, 2);
  const Layout type = resized(Layout(Basic::Byte), 0, spacing);
  const Bytes values = random.bytes(job.hull().upper);
  Bytes model = random.bytes(job.hull().upper);
  const ScratchFile scratch(model);
  for (int rank = 0; rank < world_size(); ++rank) {
    const Numbers offsets = rank != idle ? offsets_in(job.request_of(rank)) : Numbers();
    scatter(gather(values.data(), offsets), model.data(), offsets);
  }
  const Numbers own = world_rank() != idle ? offsets_in(job.request_of(world_rank())) : Numbers();
  const auto memory_below = [&](int64_t end) {
    Bytes memory(own.size() * at(spacing));
    for (std::size_t i = 0; i < own.size() && own[i] < end; ++i) memory[i * at(spacing)] = values[at(own[i])];
    return memory;
  };

  File file(comm, scratch.path(), MPI_MODE_RDWR, info.get());
  file.set_view(0, MPI_BYTE, requests[at(world_rank())]);
  file.write_at_all(0, memory_below(INT64_MAX).data(), std::ssize(own), type);
  const int64_t messages = sum_over_ranks(file.last_report().messages_between_nodes);
  REQUIRE(same(scratch.contents(), model));
  for (const int64_t end : {job.hull().upper, random.between(0, job.hull().upper)}) {
    file.set_size(end);
    Bytes memory = memory_below(0);
    REQUIRE(file.read_at_all(0, memory.data(), std::ssize(own), type) ==
            std::ranges::lower_bound(own, end) - own.begin());
    REQUIRE(same(memory, memory_below(end)));
  }
  file.close();
  return messages;
}

TEST_CASE("shares that merge on their nodes reach the file and come back", "[nodes][cluster]") {
  int64_t step = 0;
  for (const Ints& places : placements()) {
    CAPTURE(places);
    const PretendedNodes nodes(places);
    for (const int64_t seed : seeds(is_on_cluster() ? 1 : 4)) {
      for (const std::string_view shape : bench::scale::shapes)
        write_and_read(nodes.comm(), shape, (100 * seed) + step++);
    }
  }
}

// Rooms that other cases have left would hide the refusal, so this needs a process of its own.
TEST_CASE("messages take over from shared memory", "[.][no_shared_memory]") {
  const PretendedNodes explored({0});
  File(explored.comm(), ScratchFile().path(), MPI_MODE_RDONLY).close();
  refuse_shared_memory(world_rank() == 0);
  CHECK(write_and_read(explored.comm(), "interleave", 1) > 0);

  const PretendedNodes unexplored({0});
  CHECK(write_and_read(unexplored.comm(), "block3d", 2) > 0);
  CHECK(detail::Neighbourhood::of(unexplored.comm(), detail::Group(unexplored.comm())).topology->nodes() ==
        world_size());

  refuse_shared_memory(false);
  CHECK(write_and_read(explored.comm(), "interleave", 1) == 0);
}

TEST_CASE("ranks that do no file I/O never open the file", "[nodes][cluster]") {
  const PretendedNodes nodes({0, 1});
  const auto topology = detail::Neighbourhood::of(nodes.comm(), detail::Group(nodes.comm())).topology;
  const ScratchFile scratch;
  const Info info{{"typeflat_exchange", "enable"}, {"cb_nodes", "1"}};
  File file(nodes.comm(), scratch.path(), MPI_MODE_RDWR | GENERATE(0, MPI_MODE_CREATE), info.get());
  file.set_size(0);
  int64_t value = world_rank();
  file.write_at_all(8 * value, &value, 8, MPI_BYTE);
  file.sync();
  file.read_at_all(0, &value, 8, MPI_BYTE);
  CHECK(value == 0);
  const bool is_first = topology->rank_at(topology->node_of(world_rank()), 0) == world_rank();
  CHECK(descriptors_of(scratch.path()) == (is_first ? 1 : 0));
  file.close();
  CHECK(descriptors_of(scratch.path()) == 0);
}

TEST_CASE("a rank that opens late finds the file, whatever has become of its name", "[nodes]") {
  const std::string change = GENERATE("none", "rename", "replace", "unlink", "first rank leaves");
  CAPTURE(change);
  const PretendedNodes nodes({0, 1});
  const ScratchFolder folder;
  const Bytes contents = Random(1).bytes(8);
  if (world_rank() == 0) store(folder / "late", contents);
  MPI_Barrier(MPI_COMM_WORLD);
  std::optional<File> file;
  {
    const WorkingIn inside(folder);
    file.emplace(nodes.comm(), "late", MPI_MODE_RDONLY);
  }
  CHECK(descriptors_of("late") == (world_rank() < 2 ? 1 : 0));
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 0) {
    if (change == "rename") std::filesystem::rename(folder / "late", folder / "other");
    if (change == "unlink" || change == "replace") std::filesystem::remove(folder / "late");
    if (change == "replace") store(folder / "late", {});
    if (change == "first rank leaves") file.reset();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (file) {
    Bytes found(8);
    file->read_at(0, found.data(), 8, MPI_BYTE);
    CHECK(same(found, contents));
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST_CASE("ranks that give different names each get their own file, as from a host", "[nodes]") {
  const PretendedNodes nodes({0, 1});
  const Bytes own = Random(world_rank()).bytes(8);
  const ScratchFile scratch(own, MPI_COMM_SELF);
  File file(nodes.comm(), scratch.path(), MPI_MODE_RDONLY);
  Bytes found(8);
  file.read_at(0, found.data(), 8, MPI_BYTE);
  CHECK(same(found, own));
  file.close();
}

}  // namespace
}  // namespace typeflat::test
