#include "catch.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("long columns reach any place in a view") {
  constexpr int rows = 70000;
  const Layout type = Layout::of<int>();
  const Layout column = resized(vector(rows, 1, 3, type), 0, 4);
  const Ints matrix = counting(3 * rows, 1);
  const ScratchFile scratch({}, MPI_COMM_SELF);
  File file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR);
  file.set_view(0, type, resized(contiguous(3, type), 0, 16));
  CHECK(file.write_at(5, matrix.data(), 3, column) == int64_t{12} * rows);

  Ints expected(4 * at(rows + 2));
  for (std::size_t i = 0; i < matrix.size(); ++i)
    expected[i + 5 + ((i + 5) / 3)] = matrix[(i % rows * 3) + (i / rows)];
  expected.resize(expected.size() - 2);
  CHECK(same(scratch.contents(), bytes_of(expected)));
  Ints found(matrix.size());
  CHECK(file.read_at(5, found.data(), 3, column) == int64_t{12} * rows);
  CHECK((found == matrix));
}

TEST_CASE("short runs are moved by the window, however long the view's other runs are") {
  constexpr int count = 100000;
  const Layout type = Layout::of<int>();
  const ScratchFile scratch({}, MPI_COMM_SELF);
  File file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR);
  file.set_view(0, type, structure({1, 1 << 28}, {0, 1 << 20}, {vector(count, 1, 2, type), type}));
  const Ints values = counting(count, 1);
  file.write_at(0, values.data(), count, type);
  Ints found(count);
  file.read_at(0, found.data(), count, type);
  CHECK(found == values);
  CHECK(file.last_report().file_calls <= count / 1000);
}

TEST_CASE("independent calls reach far offsets, and refuse those beyond 64 bits") {
  const Layout type = Layout::of<int>();
  const ScratchFile scratch({}, MPI_COMM_SELF);
  File file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR,
            Info{{"typeflat_local", GENERATE("automatic", "disable")}}.get());
  file.set_view(4, type, vector(2, 1, 2, type));
  constexpr int64_t far = (int64_t{1} << 33) + 1;
  const Ints values = counting(40, 1);
  Ints found(50);
  CHECK(file.write_at(far, values.data(), 40, type) == 160);
  CHECK(file.get_size() == file.get_byte_offset(far + 39) + 4);
  CHECK(file.read_at(far, found.data(), 50, type) == 160);
  CHECK(Ints(found.begin(), found.begin() + 40) == values);
  CHECK(file.read_at(INT64_MAX / 8, found.data(), 50, type) == 0);
  CHECK_ERROR(file.read_at(INT64_MAX / 6, found.data(), 50, type), ValueTooLarge, "overflow");
  file.set_size(0);
  file.preallocate(5000);
  file.sync();
  CHECK(same(scratch.contents(), Bytes(5000)));
}

}  // namespace
}  // namespace typeflat::test
