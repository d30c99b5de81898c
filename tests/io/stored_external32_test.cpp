#include "catch.hpp"
#include "host_types.hpp"
#include "sample.hpp"

// The drop-in of version 0.1 stored the standard's external32, whatever its host's form. That stays readable.
namespace typeflat::test {
namespace {

template <class T>
void check_stored(std::string_view hex, MPI_Datatype type, const std::vector<T>& values) {
  INFO(hex);
  const Bytes bytes = from_hex(hex);
  const int64_t count = std::ssize(values);
  std::vector<T> unpacked(values.size());
  CHECK(unpack_external32(flatten(type), bytes, unpacked.data(), count) == std::ssize(bytes));
  CHECK(unpacked == values);

  const ScratchFile scratch(bytes);
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDONLY);
  file.set_view(0, type, type, "external32");
  std::vector<T> found(values.size());
  file.read_all(found.data(), count, type);
  CHECK(found == values);
  CHECK(file.get_position() == count);

  Bytes packed(bytes.size());
  pack_external32(flatten(type), values.data(), count, packed);
  CHECK(same(packed, bytes));
}

TEST_CASE("external32 that the drop-in of 0.1 stored is read", "[stored_external32]") {
  check_stored<long>("00000001fffffffe7fffffff80000000", MPI_LONG, {1, -2, INT32_MAX, INT32_MIN});
  check_stored<unsigned long>("00000001fffffffe", MPI_UNSIGNED_LONG, {1, 0xfffffffe});
  check_stored<long long>("0000010000000000fffffffffffffffe", MPI_LONG_LONG, {1LL << 40, -2});
  check_stored<wchar_t>("004120ac", MPI_WCHAR, {0x41, 0x20ac});
  check_stored<double>("3ff8000000000000c000000000000000", MPI_DOUBLE, {1.5, -2});
  check_stored<long double>("3fff8000000000000000000000000000c0000000000000000000000000000000",
                            MPI_LONG_DOUBLE, {1.5, -2});
  check_stored<std::pair<long, int>>("fffffffe000000030000000400000005", MPI_LONG_INT, {{-2, 3}, {4, 5}});
}

TEST_CASE("a filetype finds the longs that the drop-in of 0.1 stored through it", "[stored_external32]") {
  HostTypes host;
  const ScratchFile scratch(from_hex("aaaa00000001bbbbbbbbfffffffebbbbbbbb00000003"));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDONLY);
  file.set_view(2, MPI_LONG, host.make(MPI_Type_vector, 3, 1, 2, MPI_LONG), "external32");
  std::vector<long> found(3);
  file.read_all(found.data(), 3, MPI_LONG);
  CHECK(found == std::vector<long>{1, -2, 3});
}

}  // namespace
}  // namespace typeflat::test
