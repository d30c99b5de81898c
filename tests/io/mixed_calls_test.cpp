#include "catch.hpp"
#include "host_types.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("File takes pieces on one rank and a buffer on another in one call", "[mixed_calls]") {
  const int count = GENERATE(0, 2);
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  const bool has_pieces = world_rank() == 0;
  const Layout request = contiguous(2, Layout::of<int>());
  const Ints values = has_pieces ? Ints{3, 4} : counting(count, 1);
  const int64_t written = has_pieces ? file.write_all({WritePiece{values.data(), 2, MPI_INT, request, 8}})
                                     : file.write_all(values.data(), 4 * int64_t{count}, MPI_BYTE);
  CHECK(written == 4 * std::ssize(values));
  CHECK(same(scratch.contents(), bytes_of(count == 0 ? Ints{0, 0, 3, 4} : Ints{1, 2, 3, 4})));

  Ints found(values.size());
  const int64_t got = has_pieces ? file.read_all({ReadPiece{found.data(), 2, MPI_INT, request, 8}})
                                 : file.read_at_all(0, found.data(), count, MPI_INT);
  CHECK(got == written);
  CHECK(found == values);
  file.close();
}

}  // namespace
}  // namespace typeflat::test
