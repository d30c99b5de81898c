#include <sys/mman.h>

#include "catch.hpp"
#include "host_types.hpp"
#include "memory.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("100,000 cycles of create, flatten, write and free keep no memory", "[.stress]") {
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  const Ints values = counting(1000);
  const int64_t kept = kept_by_cycles([&](int i) {
    HostTypes host;
    const int count = 3 + (i % 41);
    MPI_Datatype memory = host.make(MPI_Type_create_indexed_block, 3, count, Ints{i % 7, 300, 100}, MPI_INT);
    file.set_view(int64_t{4} * world_rank(), MPI_INT,
                  host.make(MPI_Type_vector, 3 * count, 1, world_size(), MPI_INT));
    file.write_all(values.data(), 1, flatten(memory));
  });
  WARN("kept " << kept << " bytes");
  CHECK(kept < 65536);
}

TEST_CASE("input past the limits is refused without the memory that it would take", "[.stress]") {
  constexpr int64_t count = Layout::max_list_size + 1;
  void* const untouchable =
      mmap(nullptr, 16 * at(count), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const std::span list(static_cast<const int64_t*>(untouchable), at(count));
  HostTypes host;
  MPI_Datatype nested = MPI_INT;
  for (int64_t level = 0; level <= max_nesting; ++level)
    nested = host.make(MPI_Type_create_resized, nested, 0, 4);
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  {
    const MemoryCap cap(int64_t{512} << 20);
    const Layout type = Layout::of<int>();
    CHECK_ERROR(indexed(list, list, type), Count, "2147483648 entries");
    CHECK_ERROR(indexed_block(1, list, resized(type, 0, 8)), Count, "the limit is 2147483647");
    CHECK_ERROR(from_segments({static_cast<const Segment*>(untouchable), at(count)}), Count, "the limit");
    CHECK_ERROR(Selection::points({4}, list), Count, "the limit");
    CHECK_ERROR(flatten(nested), Type, "nested more than 262144");
    file.set_view(0, type, resized(vector(2, 1, 3, type), 0, 8));
    CHECK_ERROR(file.write_all(untouchable, 2 * count, type), Count, "the limit");
    CHECK_ERROR(vector(count, 1, 2, type).segment_list(), Count, "the limit");
  }
  munmap(untouchable, 16 * at(count));
}

}  // namespace
}  // namespace typeflat::test
