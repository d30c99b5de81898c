#include <thread>

#include "catch.hpp"
#include "host_types.hpp"
#include "setting.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("a counter in locks gives each count to one rank and thread", "[lock_counter][threads]") {
  const bool is_writable = GENERATE(true, false);
  CAPTURE(is_writable);
  const ScratchFile scratch;
  const detail::Group group(MPI_COMM_WORLD);
  const auto driver =
      detail::open_descriptor(scratch.path(), is_writable ? MPI_MODE_RDWR : MPI_MODE_RDONLY, false);
  // Without shared memory to offer.
  const auto place = group.agree(
      {}, group.is_root() ? detail::CounterPlace::choose(group, nullptr) : detail::CounterPlace());
  const auto counter =
      detail::make_counter(place, group, nullptr, *driver, driver->file_system(), is_writable);

  constexpr std::size_t each = 150;
  std::array<Segment, 2 * each> own{};
  const auto take = [&](std::size_t thread) {
    Random random((int64_t{2} * world_rank()) + static_cast<int64_t>(thread));
    for (Segment& taken : std::span(own).subspan(thread * each, each)) {
      taken.length = random.pick<int64_t>({0, 1, 1, 2, 1000, int64_t{1} << 33});
      taken.offset = counter->advance(taken.length);
      std::this_thread::yield();
    }
  };
  MPI_Barrier(MPI_COMM_WORLD);
  {
    const std::jthread other(take, 0);
    take(1);
  }
  CHECK(counter->lives_in_file());
  List all;
  for (const auto& taken : group.gather(own)) all.insert(all.end(), taken.begin(), taken.end());
  std::ranges::sort(all, {}, [](const Segment& taken) { return std::pair(taken.offset, taken.length); });
  int64_t end = 0;
  for (const Segment& taken : all) {
    REQUIRE(taken.offset == end);
    end += taken.length;
  }
  CHECK(counter->advance(0) == end);
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace
}  // namespace typeflat::test
