#include <sys/stat.h>

#include <filesystem>

#include "catch.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

Layout every(int64_t ints) { return resized(Layout::of<int>(), 0, 4 * ints); }

TEST_CASE("a view and single writes into its gaps lose nothing", "[2]") {
  const std::string map = GENERATE("automatic", "disable");
  constexpr int n = 2000;
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, Info{{"typeflat_map", map}}.get());
  file.set_view(0, MPI_INT, every(world_rank() == 0 ? 2 : 1));
  for (int round = 1; round <= 20; ++round) {
    const Ints values(n, round);
    if (round % 2 == 0) file.set_size(0);
    for (int i = 0; i < (world_rank() == 0 ? 10 : 0); ++i) file.write_at(0, values.data(), n, MPI_INT);
    for (int i = 0; i < (world_rank() == 1 ? n : 0); ++i) file.write_at((2 * i) + 1, &round, 1, MPI_INT);
    REQUIRE(same(scratch.contents(), bytes_of(Ints(2 * at(n), round))));
  }
}

TEST_CASE("the gap of an uneven end is kept, and costs one more write", "[2]") {
  constexpr int count = (7 * 3000) + 3;
  Ints expected(14 * at(3001), -1);
  const ScratchFile scratch(bytes_of(expected));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  file.set_view(int64_t{28} * world_rank(), MPI_INT, resized(contiguous(7, Layout::of<int>()), 0, 56));
  file.write_all(counting(count, count * world_rank()).data(), count, MPI_INT);
  for (const int value : counting(2 * count))
    expected[at((value % count / 7 * 14) + (value / count * 7) + (value % count % 7))] = value;
  CHECK(same(scratch.contents(), bytes_of(expected)));
  CHECK(file.last_report().mapped_windows == 0);
  CHECK(file.last_report().file_calls <= 2);
}

TEST_CASE("reads stop at the end of the file", "[2]") {
  const std::string exchange = GENERATE("enable", "disable");
  const ScratchFile scratch(bytes_of(counting(5)));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDONLY, Info{{"typeflat_exchange", exchange}}.get());
  file.set_view(0, MPI_INT, every(2));
  Ints values(6, -1);
  CHECK(file.read(values.data(), 6, MPI_INT) == 12);
  CHECK(values == Ints{0, 2, 4, -1, -1, -1});

  file.set_view(int64_t{4} * world_rank(), MPI_INT, every(2));
  values.assign(6, -1);
  CHECK(file.read_all(values.data(), 6, MPI_INT) == (world_rank() == 0 ? 12 : 8));
  CHECK(values == (world_rank() == 0 ? Ints{0, 2, 4, -1, -1, -1} : Ints{1, 3, -1, -1, -1, -1}));
}

TEST_CASE("overlapping writes hide no gap", "[2]") {
  const std::string local = GENERATE("enable", "disable");
  const ScratchFile scratch(bytes_of(counting(4)));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_WRONLY,
            Info{{"typeflat_exchange", "enable"}, {"typeflat_local", local}}.get());
  file.set_view(0, MPI_INT, vector(2, 1, 3, Layout::of<int>()));
  for (int call = 0; call < 2; ++call) file.write_at_all(0, Ints{7, 8}.data(), 2, MPI_INT);
  CHECK(same(scratch.contents(), bytes_of(Ints{7, 1, 2, 8})));
}

TEST_CASE("a loop of equal calls reuses its plan, and apart requests skip the exchange", "[2]") {
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR,
            Info{{"typeflat_local", "disable"}, {"striping_unit", "4096"}}.get());
  file.set_view(int64_t{4} * world_rank(), MPI_INT, every(2));
  constexpr int n = 100003;
  Ints values(n);
  for (int step = 0; step < 3; ++step) {
    for (int i = 0; i < n; ++i) values[at(i)] = (2 * ((step * n) + i)) + world_rank();
    file.write_all(values.data(), n, MPI_INT);
    const IoReport& report = file.last_report();
    CHECK(report.path == IoPath::TwoPhase);
    CHECK(report.reused_plan == (step > 0));
    CHECK(report.metadata_messages == (step > 0 ? 0 : 1));
    CHECK(report.metadata_bytes < 64);
    CHECK(report.bytes == int64_t{4} * n);
    CHECK(report.file_calls == 1);
    CHECK(std::min({report.copy_seconds, report.exchange_seconds, report.io_seconds}) > 0);
  }
  CHECK(same(scratch.contents(), bytes_of(counting(6 * n))));
  file.set_view(int64_t{800} * (1 - world_rank()), MPI_INT, every(2));
  file.write_all(values.data(), 100, MPI_INT);
  CHECK(file.last_report().path == IoPath::Direct);
  CHECK(file.last_report().file_calls == 100);
}

TEST_CASE("a plan that saw no gap in its windows still finds one between them", "[2]") {
  const ScratchFile scratch(bytes_of(Ints(64, -1)));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR,
            Info{{"typeflat_exchange", "enable"}, {"cb_buffer_size", "32"}, {"cb_nodes", "1"}}.get());
  const Layout request = indexed_block(1, {0, 2, 4, 8, 10, 12}, Layout::of<int>());
  const Ints values(6, 5);
  Ints expected(64, -1);
  for (const int64_t first : {0, 33}) {
    file.write_all(std::array{WritePiece{values.data(), 6, MPI_INT, request, 4 * (first + world_rank())}});
    for (const int64_t start : {first, first + 8}) std::fill_n(expected.begin() + start, 6, 5);
  }
  CHECK(file.last_report().reused_plan);
  CHECK(same(scratch.contents(), bytes_of(expected)));
}

TEST_CASE("tiles may interleave until a write reaches an overlap") {
  const ScratchFile scratch({}, MPI_COMM_SELF);
  File file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR);
  file.set_view(0, MPI_INT, resized(vector(4, 1, 4, Layout::of<int>()), 0, 4));
  file.write_at(0, counting(4, 1).data(), 4, MPI_INT);
  CHECK(same(scratch.contents(), bytes_of(Ints{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4})));
  file.write_at_all(0, counting(16).data(), 16, MPI_INT);
  const Bytes transposed = bytes_of(Ints{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15});
  CHECK(same(scratch.contents(), transposed));
  CHECK_ERROR(file.write_at(0, Ints(17).data(), 17, MPI_INT), Type, "selects byte 16 of the file twice");
  CHECK(same(scratch.contents(), transposed));
  Ints values(24, -1);
  CHECK(file.read_at(0, values.data(), 24, MPI_INT) == 76);
  CHECK(Ints(values.begin() + 14, values.end()) == Ints{14, 15, 1, 2, 3, -1, -1, -1, -1, -1});
}

TEST_CASE("holes keep their bytes in a write-only file, and large ones stay sparse") {
  const ScratchFile scratch(bytes_of(Ints(200, 9)), MPI_COMM_SELF);
  File file(MPI_COMM_SELF, scratch.path(), MPI_MODE_WRONLY | MPI_MODE_UNIQUE_OPEN);
  file.set_view(0, MPI_INT, every(2));
  file.write_all(Ints(100, 1).data(), 100, MPI_INT);
  Ints expected(200, 9);
  for (std::size_t i = 0; i < expected.size(); i += 2) expected[i] = 1;
  CHECK(same(scratch.contents(), bytes_of(expected)));

  constexpr int64_t hole = int64_t{5} << 30;
  file.set_view(0, MPI_INT, hvector(2, 100, hole, every(2)));
  for (const char* exchange : {"disable", "enable"}) {
    file.set_info(Info{{"typeflat_exchange", exchange}}.get());
    file.write_at_all(0, Ints(200, 2).data(), 200, MPI_INT);
  }
  file.close();
  struct stat status{};
  stat(scratch.path().c_str(), &status);
  CHECK(status.st_size == hole + 796);
  CHECK(status.st_blocks * 512 < 1 << 20);
}

TEST_CASE("filetypes are legal or say why not") {
  const Layout type = Layout::of<int>();
  const Layout overlapping = hindexed({2, 2}, {0, 4}, type);
  const ScratchFile scratch(bytes_of(counting(8)), MPI_COMM_SELF);
  File reader(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDONLY);
  reader.set_view(0, MPI_INT, overlapping);
  Ints values(4);
  reader.read_all(values.data(), 4, MPI_INT);
  CHECK(values == Ints{0, 1, 1, 2});
  reader.set_view(0, MPI_INT, hindexed({3, 1}, {0, 4}, type));
  reader.read_all(values.data(), 4, MPI_INT);
  CHECK(values == Ints{0, 1, 2, 1});
  CHECK_ERROR(reader.set_view(0, MPI_INT, hindexed({1, 3}, {4, 0}, type)), Type, "decrease");

  File file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR);
  CHECK_ERROR(file.set_view(0, MPI_INT, overlapping), Type, "overlaps");
  CHECK_ERROR(file.set_view(0, MPI_INT, vector(2, 1, -1, type)), Type, "negative displacement: -4");
  CHECK_ERROR(file.set_view(0, MPI_INT, indexed_block(1, {2, 0}, type)), Type, "decrease");
  CHECK_ERROR(file.set_view(0, MPI_INT, every(0)), Type, "extent of 0");
  CHECK_ERROR(file.set_view(0, MPI_INT, MPI_SHORT), Arg, "whole number of etypes");
  CHECK_ERROR(file.set_view(-1, MPI_INT, MPI_INT), Arg, "displacement is negative");
  CHECK_ERROR(file.set_view(0, MPI_INT, MPI_INT, "vax"), UnsupportedDatarep, "vax");
  file.set_view(0, MPI_INT, contiguous(0, type));
  CHECK(file.write_all(values.data(), 0, MPI_INT) == 0);
  CHECK_ERROR(file.write(values.data(), 1, MPI_INT), Type, "the view is empty");

  // Only a view that is never expanded can be this large.
  file.set_view(0, MPI_INT, vector(int64_t{1} << 50, 1, 2, type));
  CHECK(file.get_byte_offset(int64_t{1} << 49) == int64_t{1} << 52);
  CHECK(file.read_at(1, values.data(), 4, MPI_INT) == 12);
  CHECK(values == Ints{2, 4, 6, 1});
}

TEST_CASE("the pointer, the size and the view follow the standard") {
  const ScratchFile scratch(bytes_of(counting(9)));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR | MPI_MODE_APPEND);
  CHECK(file.get_position() == 36);
  CHECK(file.get_amode() == (MPI_MODE_RDWR | MPI_MODE_APPEND));
  file.set_view(4, MPI_INT, every(3));
  CHECK(file.get_position() == 0);
  CHECK(file.get_view().displacement == 4);
  CHECK(file.get_view().filetype.extent() == 12);
  file.seek(-1, MPI_SEEK_END);
  int value = 0;
  file.read(&value, 1, MPI_INT);
  CHECK(value == 7);
  file.seek(-2, MPI_SEEK_CUR);
  CHECK(file.get_byte_offset(file.get_position()) == 16);
  CHECK_ERROR(file.seek(-2, MPI_SEEK_CUR), Arg, "negative position -1");
  CHECK_ERROR(file.read(&value, 1, MPI_SHORT), Type, "whole number of etypes");
  CHECK(file.get_position() == 1);

  file.preallocate(100);
  file.preallocate(50);
  CHECK(file.get_size() == 100);
  file.set_size(8);
  file.sync();
  CHECK(same(scratch.contents(), bytes_of(counting(2))));
  file.set_info(Info{{"cb_buffer_size", "10000"}, {"striping_unit", "4096"}}.get());
  MPI_Info info = file.get_info();
  std::array<char, 32> text{};
  MPI_Info_get(info, "cb_buffer_size", 31, text.data(), &value);
  MPI_Info_free(&info);
  CHECK(std::string(text.data()) == "8192");
  file.close();
  CHECK_ERROR(file.get_size(), File, "closed");
}

TEST_CASE("a decomposition cuts the long dimensions") {
  CHECK(decompose(MPI_COMM_WORLD, {1, 84, 2}).block().count == Coordinates{1, 84 / world_size(), 2});
}

TEST_CASE("without wrapping, halo steps leave the outer ghost cells alone") {
  const Decomposition part = decompose(MPI_COMM_WORLD, {world_size(), 1}, {1, 0}, {0, 1});
  Ints cells{-1, world_rank(), -1};
  Bytes packed(4);
  for (const HaloStep& step : halo_steps(part, Layout::of<int>())) {
    pack(step.edge, cells.data(), 1, packed);
    MPI_Sendrecv_replace(packed.data(), step.bytes, MPI_BYTE, step.to, 0, step.from, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    unpack(step.halo, packed, cells.data(), 1);
  }
  CHECK(cells ==
        Ints{world_rank() - 1, world_rank(), world_rank() + 1 < world_size() ? world_rank() + 1 : -1});
}

TEST_CASE("access modes create, refuse and delete") {
  const ScratchFile scratch;
  const std::string path = scratch.path() + ".new";
  CHECK_ERROR(File(MPI_COMM_WORLD, path, MPI_MODE_RDONLY), NoSuchFile, path);
  CHECK_ERROR(File(MPI_COMM_WORLD, scratch.path(), MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR),
              FileExists, scratch.path());
  CHECK_ERROR(File(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDONLY), Amode, "read-only");
  CHECK_ERROR(File(MPI_COMM_WORLD, path, MPI_MODE_CREATE), Amode, "exactly one");
  CHECK_ERROR(File(MPI_COMM_NULL, path, MPI_MODE_RDONLY), Comm, "MPI_COMM_NULL");
  File file(
      MPI_COMM_WORLD, path,
      MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL | MPI_MODE_DELETE_ON_CLOSE);
  int value = 1;
  file.write_all(&value, 1, MPI_INT);
  file.set_view(MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT);
  file.write_all(&value, 1, MPI_INT);
  CHECK(std::filesystem::file_size(path) == 8);
  CHECK_ERROR(file.seek(0), UnsupportedOperation, "MPI_MODE_SEQUENTIAL");
  CHECK_ERROR(file.read_all(&value, 1, MPI_INT), Access, "write-only");
  file.close();
  CHECK_FALSE(std::filesystem::exists(path));
}

TEST_CASE("external32 files have the standard's sizes and byte order", "[2]") {
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  HostTypes host;
  file.set_view(int64_t{4} * world_rank(), MPI_LONG, host.make(MPI_Type_vector, 2, 1, 2, MPI_LONG),
                "external32");
  CHECK(file.get_type_extent(MPI_LONG) == 4);
  CHECK(file.get_type_extent(MPI_SHORT_INT) == 6);
  std::array<long, 2> values{world_rank() + 1, -1 - world_rank()};
  CHECK(file.write_all(values.data(), 2, MPI_LONG) == 16);
  CHECK(file.get_position() == 2);
  const Bytes stored = from_hex("0000000100000002fffffffffffffffe");
  CHECK(same(scratch.contents(), stored));
  values[1] = long{world_rank()} << 40;
  CHECK_ERROR(file.write_at_all(0, values.data(), 2, MPI_LONG), Conversion, "on rank 1: the long value");
  CHECK(same(scratch.contents(), stored));

  file.set_size(14);
  values = {9, 9};
  CHECK(file.read_at_all(0, values.data(), 2, MPI_LONG) == (world_rank() == 0 ? 16 : 8));
  CHECK(values == (world_rank() == 0 ? std::array{1L, -1L} : std::array{2L, 9L}));
  std::array<std::pair<short, int>, 3> pairs{};
  file.set_view(0, MPI_BYTE, MPI_BYTE, "external32");
  CHECK(file.read(pairs.data(), 3, MPI_SHORT_INT) == 14);
  CHECK(pairs == std::array<std::pair<short, int>, 3>{{{0, 0x10000}, {2, -1}, {-1, 0}}});
  file.set_view(0, MPI_BYTE, MPI_SHORT_INT, "external32");
  CHECK(deserialize(serialize(file.get_view().filetype)).extent() == 6);
  CHECK_ERROR(file.set_view(0, Layout::of<long>(), MPI_LONG, "external32"), Type, "takes 4 bytes");
}

#if defined(MPICH_VERSION) && MPI_VERSION < 5
TEST_CASE("MPI_UB bounds an external32 filetype") {
  HostTypes host;
  const ScratchFile scratch({}, MPI_COMM_SELF);
  File file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR);
  file.set_view(0, MPI_INT,
                host.make(MPI_Type_create_struct, 2, Ints{1, 1}, HostTypes::Addresses{0, 8},
                          std::vector{MPI_INT, MPI_UB}),
                "external32");
  file.write(Ints{1, 2}.data(), 2, MPI_INT);
  CHECK(same(scratch.contents(), from_hex("000000010000000000000002")));
}
#endif

TEST_CASE("a window that every rank wants is not gathered once for each") {
  constexpr int n = 1 << 19;
  const ScratchFile scratch(bytes_of(counting(n)));
  const bool is_one_node = GENERATE(false, true);
  const Info info{{"typeflat_exchange", "enable"},
                  {"cb_buffer_size", "2097152"},
                  {"cb_nodes", "1"},
                  {"typeflat_ranks_per_node", std::to_string(is_one_node ? world_size() : 1)}};
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDONLY, info.get());
  Ints values(n);
  file.read_all(values.data(), n, MPI_INT);
  CHECK(std::ranges::equal(values, counting(n)));
  // The ranks of one node take it from the same window.
  CHECK(file.last_report().path == (world_size() > 2 && !is_one_node ? IoPath::Direct : IoPath::TwoPhase));
}

TEST_CASE("one call moves more than 2 GiB", "[.large]") {
  constexpr int64_t size = (int64_t{2} << 30) + 4096;
  const auto memory = std::make_unique_for_overwrite<std::byte[]>(size);  // NOLINT(*-avoid-c-arrays)
  const Numbers probes{0, (int64_t{1} << 30) + 1, size - 1};
  scatter(from_hex("010203"), memory.get(), probes);
  const ScratchFile scratch({}, MPI_COMM_SELF);
  File file(MPI_COMM_SELF, scratch.path(), MPI_MODE_RDWR);
  CHECK(file.write_at(1, memory.get(), size, MPI_BYTE) == size);
  Bytes found(3);
  const Layout request = hindexed_block(1, probes, Layout(Basic::Byte));
  file.read_all(std::array{ReadPiece{found.data(), 3, MPI_BYTE, request, 1}});
  CHECK(same(found, from_hex("010203")));
}

}  // namespace
}  // namespace typeflat::test
