#include "file_calls.hpp"

// Where a host departs from the standard in a way that programs or stored data depend on, so does the
// drop-in.
namespace typeflat::test {
namespace {

using Longs = std::vector<long>;

Ints read_from_growing_file(Via via) {
  const ScratchFile scratch(bytes_of({1, 2}));
  const FileVia file(via, scratch.path());
  Ints found;
  const auto read_four = [&] {
    Ints values(4);
    MPI_Status status;
    REQUIRE(MPI_VIA(via, File_read)(file, values.data(), 4, MPI_INT, &status) == MPI_SUCCESS);
    found.insert(found.end(), values.begin(), values.begin() + count_in(status));
  };
  read_four();
  MPI_VIA(via, File_write_at)(file, 8, counting(6, 3).data(), 6, MPI_INT, MPI_STATUS_IGNORE);
  read_four();
  return found;
}

TEST_CASE("MPI: after a short read the pointer is where the host leaves it", "[host_forms]") {
  const Ints found = read_from_growing_file(Via::DropIn);
  CHECK(found == read_from_growing_file(Via::BareHost));
#ifdef MPICH_VERSION
  CHECK(found == counting(6, 1));
#endif
}

Bytes pack_longs(Via via, const Longs& values) {
  const auto count = static_cast<int>(values.size());
  MPI_Aint size = 0;
  MPI_VIA(via, Pack_external_size)("external32", count, MPI_LONG, &size);
  Bytes packed(at(size));
  MPI_Aint position = 0;
  CHECK(MPI_VIA(via, Pack_external)("external32", values.data(), count, MPI_LONG, packed.data(), size,
                                    &position) == MPI_SUCCESS);
  packed.resize(at(position));
  return packed;
}

Longs unpack_longs(Via via, const Bytes& packed, int count) {
  Longs values(at(count));
  MPI_Aint position = 0;
  CHECK(MPI_VIA(via, Unpack_external)("external32", packed.data(), std::ssize(packed), &position,
                                      values.data(), count, MPI_LONG) == MPI_SUCCESS);
  return values;
}

TEST_CASE("MPI: longs are packed and unpacked in the host's external32", "[host_forms]") {
  const Longs values{1, -2, GENERATE(3L, 1L << 40)};
  const Bytes hosts = pack_longs(Via::BareHost, values);
  CHECK(unpack_longs(Via::DropIn, hosts, 3) == unpack_longs(Via::BareHost, hosts, 3));
  CHECK(same(pack_longs(Via::DropIn, values), hosts));
}

// A file of two records. ROMIO leaves undefined bytes after each, so files are compared by reading them.
constexpr int record_longs = 3;

Bytes store_records(Via via) {
  const ScratchFile scratch;
  {
    const FileVia file(via, scratch.path());
    MPI_VIA(via, File_set_view)(file, 0, MPI_LONG, MPI_LONG, "external32", MPI_INFO_NULL);
    for (const Longs& record : {Longs{1, -2, 3}, Longs{4, 5, -6}})
      CHECK(MPI_VIA(via, File_write)(file, record.data(), record_longs, MPI_LONG, MPI_STATUS_IGNORE) ==
            MPI_SUCCESS);
  }
  return scratch.contents();
}

Longs load_records(Via via, const Bytes& contents) {
  const ScratchFile scratch(contents);
  const FileVia file(via, scratch.path());
  MPI_VIA(via, File_set_view)(file, 0, MPI_LONG, MPI_LONG, "external32", MPI_INFO_NULL);
  Longs values(2 * at(record_longs));
  for (long* const record : {values.data(), &values[record_longs]})
    CHECK(MPI_VIA(via, File_read)(file, record, record_longs, MPI_LONG, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  return values;
}

TEST_CASE("MPI: longs are stored and loaded in the host's external32", "[host_forms]") {
  const Bytes hosts = store_records(Via::BareHost);
  const Longs expected = load_records(Via::BareHost, hosts);
  CHECK(load_records(Via::DropIn, hosts) == expected);
  const Bytes own = store_records(Via::DropIn);
  CHECK(own.size() == hosts.size());
  CHECK(load_records(Via::BareHost, own) == expected);
}

}  // namespace
}  // namespace typeflat::test
