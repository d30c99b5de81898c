#include "memory.hpp"
#include "catch.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "recorder.hpp"

namespace typeflat::test {
namespace {

/// Writes and reads 64 MiB on each rank, converted and then permuted, in blocks that the ranks take in turn.
/// Returns the most memory that this adds at any file call.
int64_t memory_added(const FileSystem& file_system, const Info& info) {
  constexpr int64_t size = 64 * mebi;
  constexpr int64_t block = 16 * kibi;
  constexpr int64_t count = size / 4;
  const Layout integer = Layout::of<int>();
  const Ints values = counting(count);
  Ints found(count);
  List blocks;
  for (int64_t i = 0; i < size / block; ++i)
    blocks.push_back({((i * world_size()) + world_rank()) * block, block});
  Random(world_rank()).shuffle(blocks);
  const Layout permuted = from_segments(blocks);

  const ScratchFile scratch;
  Recorder recorder{file_system};
  OpenFile file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, info.get(), like_file, recorder.wrap());
  const int64_t before = resident_bytes();
  int64_t most = 0;
  recorder.decide = [&] {
    recorder.calls.clear();
    most = std::max(most, resident_bytes() - before);
    return Outcome::Whole;
  };
  const std::array writes{WritePiece{values.data(), count, integer, permuted, 0}};
  const std::array reads{ReadPiece{found.data(), count, integer, permuted, 0}};
  file.transfer(Write, std::span<const WritePiece>(writes));
  file.transfer(Read, std::span<const ReadPiece>(reads));
  CHECK((found == values));

  std::ranges::fill(found, 0);
  file.set_view(block * world_rank(), integer,
                resized(contiguous(block / 4, integer), 0, block * world_size()), "external32",
                MPI_INFO_NULL);
  file.transfer({Write, Scope::Together, detail::Pointer::None}, values.data(), count, integer);
  file.transfer({Read, Scope::Together, detail::Pointer::None}, found.data(), count, integer);
  CHECK((found == values));
  REQUIRE(most > 0);
  return most;
}

// Buffers are kept for reuse, and would hide what a second job needs, so each section runs in a process of
// its own.
TEST_CASE("large converted and permuted requests add under 16 MiB, or about twice cb_buffer_size",
          "[memory]") {
  for (const std::string place : {"disk", "server"}) {
    for (const char* exchange : {"disable", "enable"}) {
      const FileSystem file_system = place == "disk" ? local_disk : coherent_server;
      Info info{{"typeflat_exchange", exchange}};
      SECTION(place + '.' + exchange + ".default") { CHECK(memory_added(file_system, info) < 16 * mebi); }
      SECTION(place + '.' + exchange + ".hinted") {
        constexpr int64_t buffer = 2 * mebi;
        info.set("cb_buffer_size", std::to_string(buffer));
        CHECK(memory_added(file_system, info) < 5 * buffer / 2);
      }
    }
  }
}

}  // namespace
}  // namespace typeflat::test
