#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "catch.hpp"
#include "host_types.hpp"
#include "sample.hpp"
#include "setting.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("a program's own lock on the whole file does not hang its writes", "[locks]") {
  const Quirks quirks = GENERATE(like_file, like_romio);
  const ScratchFile scratch;
  const int descriptor = open(scratch.path().c_str(), O_RDWR);
  if (world_rank() == 0) REQUIRE(lockf(descriptor, F_LOCK, 0) == 0);
  OpenFile file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, MPI_INFO_NULL, quirks);
  constexpr int64_t size = 4000;
  Bytes expected;
  for (const int64_t run : {size, int64_t{8}}) {
    if (run != size) set_strided_view(file, run, run * world_size());
    for (const Scope scope : {Scope::Alone, Scope::Together}) {
      // Each rank writes its number, in blocks through the first view and in short runs through the second.
      Bytes data(size, static_cast<std::byte>(world_rank() + 1));
      const int64_t end = std::ssize(expected);
      move_bytes(file, Write, scope, run == size ? end + (size * world_rank()) : end / world_size(), data);
      for (int64_t i = 0; i < size * world_size(); ++i)
        expected.push_back(static_cast<std::byte>((i / run % world_size()) + 1));
    }
  }
  file.close();
  close(descriptor);
  CHECK(same(scratch.contents(), expected));
}

TEST_CASE("a handle that has stopped writing does not keep the program from locking the whole file",
          "[locks]") {
  const ScratchFile scratch({}, MPI_COMM_SELF);
  OpenFile file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR, MPI_INFO_NULL, like_romio);
  Bytes data(8);
  move_bytes(file, Write, Scope::Alone, 0, data);
  const int descriptor = open(scratch.path().c_str(), O_RDWR);
  CHECK(lockf(descriptor, F_LOCK, 0) == 0);
  close(descriptor);
}

TEST_CASE("two opens lose nothing while one's locks come and go quickly", "[locks]") {
  constexpr int64_t runs = 16;
  const ScratchFile scratch(Bytes(at(8 * runs * world_size())));
  OpenFile file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR, MPI_INFO_NULL, like_romio);
  const Layout byte(Basic::Byte);
  file.set_view(int64_t{8} * world_rank(), byte, resized(contiguous(8, byte), 0, int64_t{8} * world_size()),
                "native", MPI_INFO_NULL);
  int64_t lost = 0;
  for (int round = 1; round <= 40000; ++round) {
    // The first rank rewrites. The others go back and forth between writes with and without a gap.
    Bytes data(at(8 * (world_rank() == 0 ? runs : 1 + (round % 2))), static_cast<std::byte>(round));
    Bytes found(data.size());
    move_bytes(file, Write, Scope::Alone, 0, data);
    for (int look = 0; look < 3; ++look) move_bytes(file, Read, Scope::Alone, 0, found);
    lost += found != data ? 1 : 0;
  }
  CHECK(sum_over_ranks(lost) == 0);
}

TEST_CASE("threads that write between each other's runs lose nothing", "[locks][threads]") {
  const bool shares_handle = GENERATE(true, false);
  const ScratchFile scratch({}, MPI_COMM_SELF);
  OpenFile first(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR, MPI_INFO_NULL, like_romio);
  OpenFile second(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR, MPI_INFO_NULL, like_romio);
  // Tiles interleave: the first has the even ints, and the second the odd ones.
  constexpr int count = 500;
  const Layout integer = Layout::of<int>();
  for (OpenFile* const file : {&first, &second})
    file->set_view(0, integer, resized(vector(count, 1, 2, integer), 0, 4), "native", MPI_INFO_NULL);
  const auto write = [&](OpenFile& file, int offset, std::span<const int> values) {
    file.transfer({Write, Scope::Alone, detail::Pointer::None, offset}, values.data(), std::ssize(values),
                  integer);
  };
  for (int round = 1; round <= 40; ++round) {
    const Ints values(count, round);
    std::atomic<bool> is_done = false;
    std::jthread rewriter([&] {
      do {
        write(first, 0, values);
      } while (!is_done);
    });
    // Long pieces are rewrites too, and single ints are writes without gaps.
    const int piece = round % 2 == 0 ? 50 : 1;
    for (int i = 0; i < count; i += piece)
      write(shares_handle ? first : second, count + i, std::span(values).first(at(piece)));
    is_done = true;
    rewriter.join();
    REQUIRE(same(scratch.contents(), bytes_of(Ints(2 * at(count), round))));
  }
}

}  // namespace
}  // namespace typeflat::test
