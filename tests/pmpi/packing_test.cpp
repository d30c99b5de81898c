#include <future>

#include "host_faults.hpp"
#include "host_file.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("MPI_Pack and MPI_Unpack follow the typemap", "[1][packing]") {
  for (const int64_t seed : seeds(300)) {
    Random random(seed);
    Recipe recipe = random_recipe(random);
    INFO("seed " << seed << ": " << recipe);
    if (host_may_refuse(recipe) || host_may_crash(recipe)) continue;
    HostTypes host;
    MPI_Datatype type = HostTypes::committed(host.make(recipe));
    const Typemap map = typemap_of(recipe).times(2);
    const Numbers offsets = map.offsets();
    if (host_may_mispack(recipe) || host_may_round_strides(map) || has_repeats(offsets)) continue;
    const Guarded memory(random, offsets);
    const int size = static_cast<int>(offsets.size());
    for (int use = 0; use < 4; ++use) {
      Bytes packed = random.bytes(3 + size);
      const Bytes values(packed.begin() + 3, packed.end());
      const Bytes expected = memory.snapshot_after(values, offsets);
      int position = 3;
      REQUIRE(MPI_Unpack(packed.data(), 3 + size, &position, memory.base(), 2, type, MPI_COMM_SELF) ==
              MPI_SUCCESS);
      REQUIRE(position == 3 + size);
      REQUIRE(same(memory.snapshot(), expected));
      packed.assign(at(size), {});
      REQUIRE(MPI_Pack(memory.base(), 2, type, packed.data(), size, &(position = 0), MPI_COMM_SELF) ==
              MPI_SUCCESS);
      REQUIRE(same(packed, values));
    }
  }
}

TEST_CASE("a handle that is used again is another type, on every thread", "[1][packing][threads]") {
  const Ints source = counting(1 << 22);
  const auto packs_right = [&](int stride, int count) {
    HostTypes host;
    MPI_Datatype type = HostTypes::committed(host.make(MPI_Type_vector, count, 1, stride, MPI_INT));
    bool right = true;
    // Some are used for long enough to be compiled.
    for (int use = 0; use < (stride == 7 ? 1000 : stride); ++use) {
      Ints packed(at(count));
      int position = 0;
      MPI_Pack(source.data(), 1, type, packed.data(), 4 * count, &position, MPI_COMM_SELF);
      right = right && packed.back() == stride * (count - 1);
    }
    return right;
  };
  const auto all_right = [&] {
    return std::ranges::all_of(counting(600), [&](int i) { return packs_right(1 + (i % 7), 5); });
  };
  auto other = std::async(std::launch::async, all_right);
  CHECK(all_right());
  CHECK(other.get());
  for (const int stride : {2, 3}) CHECK(packs_right(stride, 1 << 20));
}

TEST_CASE("a short packed buffer is an error from the first use on", "[1][packing]") {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  HostTypes host;
  MPI_Datatype type = spaced_ints(host, 2);
  Ints values = counting(8);
  Bytes packed(16);
  int position = 0;
  CHECK(is_error(MPI_Pack(values.data(), 4, type, packed.data(), 10, &position, MPI_COMM_SELF),
                 MPI_ERR_TRUNCATE, ""));
  CHECK(is_error(MPI_Unpack(packed.data(), 8, &position, values.data(), 4, type, MPI_COMM_SELF),
                 MPI_ERR_TRUNCATE, ""));
  CHECK((position == 0 && values == counting(8) && packed == Bytes(16)));
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

TEST_CASE("a short external32 buffer is an error from the first use on", "[1][packing]") {
  for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  HostTypes host;
  const Ints values = counting(8, 1);
  Bytes packed(16);
  MPI_Aint position = 0;
  const int code =
      MPI_Pack_external("external32", values.data(), 4, spaced_ints(host, 2), packed.data(), 15, &position);
  CHECK(is_error(code, MPI_ERR_TRUNCATE, ""));
  CHECK((position == 0 && packed == Bytes(16)));
  for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
}

// The types on which hosts differ from the standard are the differential test's.
TEST_CASE("MPI_Pack_external writes the standard's bytes", "[1][packing]") {
  Bytes packed(16);
  MPI_Aint position = 0;
  Ints integers{-2, 7, 3};
  double real = 1.5;
  HostTypes host;
  MPI_Datatype spaced = spaced_ints(host, 2);
  MPI_Pack_external("external32", integers.data(), 2, spaced, packed.data(), 16, &position);
  MPI_Pack_external("external32", &real, 1, MPI_DOUBLE, packed.data(), 16, &position);
  CHECK(same(packed, from_hex("fffffffe000000033ff8000000000000")));
  integers = {0, 0, 0};
  MPI_Unpack_external("external32", packed.data(), 16, &(position = 0), integers.data(), 2, spaced);
  MPI_Unpack_external("external32", packed.data(), 16, &position, &(real = 0), 1, MPI_DOUBLE);
  CHECK((integers == Ints{-2, 0, 3} && real == 1.5 && position == 16));
}

}  // namespace
}  // namespace typeflat::test
