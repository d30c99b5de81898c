
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>

#include "catch.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "sample.hpp"
#include "small_disk.hpp"

// Each failure must reach every rank. A hang shows as a timeout, and a signal as a crash.
namespace typeflat::test {
namespace {

bool is_last() { return world_rank() == world_size() - 1; }

void interleave(File& file, int64_t spacing) {
  file.set_view(int64_t{8} * world_rank(), MPI_BYTE,
                resized(contiguous(8, Layout(Basic::Byte)), 0, 8 * spacing));
}

TEST_CASE("a bad argument on one rank fails on all, and changes nothing") {
  const Bytes before = Random(1).bytes(256);
  const ScratchFile scratch(before);
  CHECK_ERROR(File(MPI_COMM_WORLD, is_last() ? "/no/such/directory/file" : scratch.path(),
                   MPI_MODE_RDWR | MPI_MODE_CREATE),
              NoSuchFile, "/no/such/directory");
  CHECK_ERROR(
      File(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, Info{{"cb_nodes", is_last() ? "many" : "1"}}.get()),
      InfoValue, "cb_nodes is \"many\"");
  CHECK_ERROR(File(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, Info{{"cb_nodes", "0"}}.get()), InfoValue,
              "cb_nodes is 0");
  const std::string fresh = scratch.path() + ".new";
  CHECK_ERROR(File(MPI_COMM_WORLD, is_last() ? fresh + "/file" : fresh + "0",
                   MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL),
              NoSuchFile, fresh);
  CHECK_FALSE(std::filesystem::exists(fresh + "0"));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  interleave(file, world_size());
  Bytes data(16);
  CHECK_ERROR(file.write_all(data.data(), is_last() ? -1 : 16, MPI_BYTE), Count, "count is negative: -1");
  CHECK_ERROR(file.write_all(is_last() ? nullptr : data.data(), 16, MPI_BYTE), Buffer, "buffer is null");
  CHECK_ERROR(file.read_all(data.data(), 16, is_last() ? MPI_DATATYPE_NULL : MPI_BYTE), Type,
              "MPI_DATATYPE_NULL");
  CHECK_ERROR(file.write_at_all(is_last() ? -8 : 0, data.data(), 16, MPI_BYTE), Arg,
              "offset is negative: -8");
  CHECK_ERROR(file.write_at_all(is_last() ? INT64_MAX - 4 : 0, data.data(), 16, MPI_BYTE), ValueTooLarge,
              "overflow");
  CHECK_ERROR(file.set_view(is_last() ? -1 : 0, MPI_BYTE, MPI_BYTE), Arg, "displacement");
  CHECK_ERROR(file.write_all(std::array{WritePiece{data.data(), is_last() ? 3 : 4, MPI_BYTE, MPI_INT}}),
              Count, "piece 0 has 3 bytes");
  CHECK_ERROR(file.write_all(std::array{WritePiece{data.data(), 1, MPI_INT, MPI_INT, is_last() ? -2 : 0}}),
              Arg, "negative file offset -2");
  CHECK_ERROR(file.write_all(std::array{WritePiece{data.data(), 1, MPI_INT, MPI_INT},
                                        WritePiece{data.data(), 1, MPI_INT, MPI_INT, is_last() ? 3 : 4}}),
              Type, "byte 3 of the file twice");
  if (world_size() > 1) {
    CHECK_ERROR(file.set_size(world_rank()), NotSame, "size differs between ranks");
    CHECK_ERROR(file.set_view(0, is_last() ? MPI_INT : MPI_BYTE, MPI_INT), NotSame, "etype");
    CHECK_ERROR(File(MPI_COMM_WORLD, scratch.path(), is_last() ? MPI_MODE_RDONLY : MPI_MODE_RDWR), NotSame,
                "amode");
  }
  CHECK(file.get_position() == 0);
  CHECK(file.read_all(data.data(), 16, MPI_BYTE) == 16);
  CHECK(data[8] == before[at(int64_t{8} * (world_size() + world_rank()))]);
  CHECK(same(scratch.contents(), before));
}

TEST_CASE("a read-only file is not written") {
  const ScratchFile scratch(Bytes(4));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDONLY);
  CHECK_ERROR(file.write_all("abc", 3, MPI_CHAR), ReadOnly, "read-only");
  CHECK_ERROR(file.set_size(0), ReadOnly, "read-only");
  MPI_Barrier(MPI_COMM_WORLD);
  std::filesystem::permissions(scratch.path(), std::filesystem::perms::owner_read);
  // Root may write any file, so it acts as another user.
  const uid_t user = geteuid();
  REQUIRE((user != 0 || seteuid(65534) == 0));
  CHECK_ERROR(File(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR), Access, scratch.path());
  REQUIRE(seteuid(user) == 0);
  CHECK(same(scratch.contents(), Bytes(4)));
}

TEST_CASE("a file size limit on one rank is an error, not a signal") {
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  interleave(file, world_size());
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit small{1 << 20, old.rlim_max};
  if (world_rank() == 0) setrlimit(RLIMIT_FSIZE, &small);
  const Bytes data(2 << 20);
  CHECK_ERROR(file.write_all(data.data(), is_last() ? std::ssize(data) : 8, MPI_BYTE), Io, "RLIMIT_FSIZE");
  CHECK_ERROR(file.set_size(2 << 20), Io, "RLIMIT_FSIZE");
  if (world_rank() == 0)
    CHECK_ERROR(file.write(data.data(), std::ssize(data), MPI_BYTE), Io, "limit (RLIMIT_FSIZE) of 1048576");
  setrlimit(RLIMIT_FSIZE, &old);
  CHECK(scratch.contents().empty());
}

TEST_CASE("a full disk is an error on every path", "[.mount]") {
  const SmallDisk disk;
  const Bytes data(4 << 20, std::byte{1});
  const Bytes before(1024, std::byte{9});
  for (int path = 0; path < 16 && disk.is_mounted(); ++path) {
    INFO("path " << path);
    const Info info{{"typeflat_exchange", path % 2 == 0 ? "enable" : "disable"},
                    {"typeflat_map", path % 4 < 2 ? "enable" : "disable"},
                    {"typeflat_local", path < 8 ? "automatic" : "disable"}};
    File file(MPI_COMM_WORLD, disk.path() + "/file",
              MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, info.get());
    file.write_all(before.data(), std::ssize(before), MPI_BYTE);
    const int64_t gaps = path / 4 % 2;
    interleave(file, world_size() + gaps);
    CHECK_ERROR(file.write_all(data.data(), std::ssize(data), MPI_BYTE), NoSpace, "No space left on device");
    file.set_view(int64_t{8} * world_size(), MPI_BYTE,
                  resized(contiguous(8, Layout(Basic::Byte)), 0, int64_t{8} * (world_size() + 1)));
    Bytes in_gaps(64);
    file.read_all(in_gaps.data(), std::ssize(in_gaps), MPI_BYTE);
    if (gaps == 1) CHECK(same(in_gaps, Bytes(64, std::byte{9})));
    file.close();
  }
}

}  // namespace
}  // namespace typeflat::test
