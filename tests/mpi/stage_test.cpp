#include <cstring>
#include <numeric>

#include "catch.hpp"
#include "host_types.hpp"
#include "memory.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

TEST_CASE("staged writes and reads through random views match the model") {
  int views = 0;
  for (const int64_t seed : seeds(300)) {
    Random random(seed);
    const Sample s(random);
    const Recipe recipe = random.one_in(3) ? random_workload(random, {.awkward = false})
                                           : random_recipe(random, {.awkward = false}, 3);
    const Layout filetype = layout_of(recipe);
    if (!filetype.is_monotonic(2) || has_repeats(s.offsets) ||
        s.size / filetype.size() * filetype.extent() > 2000000)
      continue;
    ++views;
    INFO("seed " << seed << ": " << s.count << " x " << s.recipe << " through " << recipe << '\n'
                 << filetype.describe());
    const int64_t displacement = random.between(0, 20);
    Numbers in_file = typemap_of(recipe).times((s.size / filetype.size()) + 1).offsets();
    Bytes expected = random.bytes(displacement + in_file.back() + 1);
    const ScratchFile scratch(expected, MPI_COMM_SELF);
    const Guarded memory(random, s.offsets);
    const Bytes values = gather(memory.base(), s.offsets);
    scatter(values, expected.data() + displacement, in_file);

    MPI_File file = scratch.open();
    set_view(file, displacement, MPI_BYTE, filetype);
    const Staged staged = stage(s.layout, memory.base(), s.count);
    MPI_Status status;
    REQUIRE(MPI_File_write_all(file, staged.data(), staged.count(), staged.type(), &status) == MPI_SUCCESS);
    const Guarded destination(random, s.offsets);
    const Bytes after = destination.snapshot_after(values, s.offsets);
    const StagedRead read = stage_read(s.layout, destination.base(), s.count);
    REQUIRE(MPI_File_read_at_all(file, 0, read.data(), read.count(), read.type(), &status) == MPI_SUCCESS);
    MPI_File_close(&file);
    REQUIRE(same(scratch.contents(), expected));
    REQUIRE(read.finish(status) == s.size);
    REQUIRE(same(destination.snapshot(), after));
  }
  CHECK(views > 50);
}

TEST_CASE("views that some MPI gets wrong") {
  HostTypes host;
  const auto ints_read = [](MPI_Datatype filetype, std::size_t count) {
    Ints values(64);
    std::iota(values.begin(), values.end(), 0);
    const ScratchFile scratch(bytes_of(values), MPI_COMM_SELF);
    MPI_File file = scratch.open();
    set_view(file, 0, MPI_INT, filetype);
    values.assign(count, -1);
    MPI_File_read_all(file, values.data(), static_cast<int>(count), MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return values;
  };
  MPI_Datatype box =
      host.make(MPI_Type_create_subarray, 2, Ints{4, 4}, Ints{2, 2}, Ints{1, 1}, MPI_ORDER_C, MPI_INT);
  CHECK(ints_read(host.make(MPI_Type_create_hindexed, 2, Ints{1, 1}, HostTypes::Addresses{0, 128}, box), 8) ==
        Ints{5, 6, 9, 10, 37, 38, 41, 42});
  CHECK(ints_read(host.make(MPI_Type_indexed, 4, Ints{0, 1, 0, 1}, Ints{0, 1, 2, 3},
                            host.make(MPI_Type_vector, 2, 1, 2, MPI_INT)),
                  4) == Ints{3, 5, 9, 11});
  CHECK(ints_read(host.make(MPI_Type_create_resized, MPI_INT, 4, 12), 3) == Ints{0, 3, 6});
  CHECK(ints_read(host.make(MPI_Type_create_subarray, 1, Ints{4}, Ints{2}, Ints{1}, MPI_ORDER_C,
                            host.make(MPI_Type_create_resized, MPI_INT, 4, 8)),
                  2) == Ints{2, 4});
}

/// One entry for each element of `count` instances.
std::vector<Element> signature_of(const Layout& layout, int64_t count) {
  const Layout all = contiguous(count, layout);
  std::vector<Element> elements;
  for (int64_t position = 0; position < all.size(); position += elements.back().size)
    elements.push_back(all.slice(position, all.size()).element_types().front().element);
  return elements;
}

TEST_CASE("staged structs of any size and count reach a receiver that uses their own type") {
  const std::array types{Layout::of<char>(), Layout::of<short>(), Layout::of<int>(), Layout::of<double>()};
  std::vector<Staged> alive;
  for (const int64_t seed : seeds(40)) {
    Random random(seed);
    INFO("seed " << seed);
    const auto field = [&] { return types[at(random.between(0, 3))]; };
    const Layout item =
        structure({random.between(1, 3), 1, random.between(0, 2)}, {0, 32, 48}, {field(), field(), field()});
    const Layout layout = random.one_in(3) ? structure({1, 19}, {0, 8}, {field(), item}) : item;
    const int count = random.pick({1, 15, 16, 17, 40});
    const Bytes source = random.bytes(count * layout.extent());
    const Staged& staged = alive.emplace_back(stage(layout, source.data(), count));
    REQUIRE(signature_of(flatten(staged.type()), staged.count()) == signature_of(layout, count));

    Bytes found(source.size());
    Bytes expected(source.size());
    copy(layout, source.data(), count, layout, expected.data(), count);
    MPI_Sendrecv(staged.data(), staged.count(), staged.type(), 0, 0, found.data(), count,
                 to_datatype(layout).get(), 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    REQUIRE(same(found, expected));
  }
  // The first types have long left the cache.
  for (const Staged& staged : alive) CHECK(flatten(staged.type()).size() * staged.count() == staged.size());
}

TEST_CASE("any count of a packed struct of any alignment keeps its size") {
  for (const Layout& wide : {Layout::of<short>(), Layout::of<double>(), Layout::of<long double>()}) {
    const Layout item =
        resized(structure({1, 1}, {0, wide.size()}, {wide, Layout::of<char>()}), 0, wide.size() + 1);
    const Bytes source(at(50 * item.size()));
    for (const int count : counting(50, 1)) {
      const Staged staged = stage(item, source.data(), count);
      REQUIRE(flatten(staged.type()).size() * staged.count() == count * item.size());
      REQUIRE(flatten(to_datatype(contiguous(count, item)).get()).size() == count * item.size());
    }
  }
}

TEST_CASE("staging uses a buffer again only once it is free, and keeps at most 32 MiB") {
  const Layout every_other = resized(Layout::of<int>(), 0, 8);
  const Ints values = counting(1 << 22);
  const auto staged_from = [&](int first) { return stage(every_other, &values[at(first)], 1 << 20); };
  const int64_t before = heap_in_use();
  {
    std::vector<Staged> many;
    for (const int first : counting(20)) many.push_back(staged_from(first));
    for (const int first : counting(20))
      CHECK(static_cast<const int*>(many[at(first)].data())[5] == first + 10);
  }
  // Aligning a mapped block to a huge page adds up to 2 MiB that is never touched.
  CHECK(heap_in_use() - before < 48 << 20);
  const void* const freed = staged_from(0).data();
  CHECK(staged_from(1).data() == freed);
}

TEST_CASE("staging keeps the type signature, so etypes match and counts are the caller's") {
  struct Pair {
    short first;
    int second;
  };
  const std::array<Pair, 3> pairs{{{1, 2}, {3, 4}, {5, 6}}};
  const Staged staged = stage(MPI_SHORT_INT, pairs.data(), 3);
  CHECK(staged.count() == 3);
  CHECK(flatten(staged.type()).element_types() == flatten(MPI_SHORT_INT).element_types());

  const ScratchFile scratch({}, MPI_COMM_SELF);
  MPI_File file = scratch.open();
  set_view(file, 0, flatten(MPI_SHORT_INT), MPI_SHORT_INT);
  MPI_Status status;
  REQUIRE(MPI_File_write_all(file, staged.data(), staged.count(), staged.type(), &status) == MPI_SUCCESS);
  MPI_File_close(&file);
  int count = 0;
  MPI_Get_count(&status, MPI_SHORT_INT, &count);
  CHECK(count == 3);
  const Bytes contents = scratch.contents();
  CHECK(same(gather(contents.data(), {16, 17, 20, 21, 22, 23}), from_hex("050006000000")));

  const std::array<double, 4> dense{};
  CHECK(stage(subarray({4}, {2}, {1}, Layout::of<double>()), dense.data(), 1).data() == &dense[1]);
  CHECK(stage(vector(2, 1, 2, Layout::of<double>()), dense.data(), 1).type() == MPI_DOUBLE);
  CHECK_ERROR(stage(MPI_INT, nullptr, 1), Buffer, "buffer is null");
  CHECK_ERROR(stage(MPI_INT, dense.data(), -2), Count, "-2");
}

TEST_CASE("a status set in bytes counts the caller's own type") {
  HostTypes host;
  MPI_Datatype type = HostTypes::committed(host.make(MPI_Type_vector, 3, 1, 2, MPI_INT));
  MPI_Status status{};
  MPI_Status_set_elements_x(&status, MPI_BYTE, 24);
  int count = 0;
  MPI_Count elements = 0;
  MPI_Get_count(&status, type, &count);
  MPI_Get_elements_x(&status, type, &elements);
  CHECK(count == 2);
  CHECK(elements == 6);
  std::array<int, 15> buffer{};
  const StagedRead read = stage_read(type, buffer.data(), 3);
  std::memset(read.data(), 1, at(read.size()));
  CHECK(read.finish(status) == 24);
  CHECK(std::ranges::count(buffer, 0) == 9);
}

TEST_CASE("a short read unpacks only what was read") {
  const ScratchFile scratch(bytes_of({10, 11, 12, 13, 14}), MPI_COMM_SELF);
  MPI_File file = scratch.open(MPI_MODE_RDONLY);
  const Layout spread = resized(Layout::of<int>(), 0, 8);
  std::vector<int> buffer(12, -1);
  const StagedRead read = stage_read(spread, buffer.data(), 6);
  MPI_Status status;
  SECTION("from a plain file") {
    MPI_File_read_at(file, 12, read.data(), read.count(), read.type(), &status);
    CHECK(read.finish(status) == 8);
    CHECK(buffer == std::vector{13, -1, 14, -1, -1, -1, -1, -1, -1, -1, -1, -1});
  }
  SECTION("through a view with holes, which hosts count wrongly") {
    set_view(file, 0, MPI_INT, spread);
    MPI_File_read_at_all(file, 0, read.data(), read.count(), read.type(), &status);
    CHECK(read.finish(status, file, 0) == 12);
    CHECK(buffer == std::vector{10, -1, 12, -1, 14, -1, -1, -1, -1, -1, -1, -1});
  }
  MPI_File_close(&file);
}

TEST_CASE("an illegal view on one rank holds up no other, and changes nothing") {
  const ScratchFile scratch;
  MPI_File file = scratch.open();
  const Layout type = Layout::of<int>();
  set_view(file, 4, MPI_INT, MPI_INT);
  MPI_File_seek(file, 2, MPI_SEEK_SET);
  const auto set_on_first = [&](const AnyType& filetype) {
    set_view(file, 0, MPI_INT, world_rank() == 0 ? filetype : AnyType(MPI_INT));
  };
  if (world_rank() == 0) {
    CHECK_ERROR(set_on_first(MPI_DATATYPE_NULL), Type, "MPI_DATATYPE_NULL");
    CHECK_ERROR(set_on_first(indexed_block(1, {1, 0}, type)), Type, "decrease");
    MPI_Offset offset = 0;
    MPI_File_get_position(file, &offset);
    MPI_File_get_byte_offset(file, offset, &offset);
    CHECK(offset == 12);
  } else {
    for (int call = 0; call < 2; ++call) CHECK_NOTHROW(set_on_first(MPI_INT));
  }
  MPI_File_close(&file);
}

TEST_CASE("zero-initialised handles are errors, even where the host's errors are fatal") {
  MPI_Errhandler for_files = MPI_ERRHANDLER_NULL;
  MPI_File_get_errhandler(MPI_FILE_NULL, &for_files);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  int value = 0;
  CHECK_ERROR(flatten(MPI_Datatype{}), Type, "zero");
  CHECK_ERROR(stage(MPI_Datatype{}, &value, 1), Type, "zero");
  CHECK_ERROR(decompose(MPI_Comm{}, {4}), Comm, "zero");
  CHECK_ERROR(set_view(MPI_File{}, 0, MPI_INT, MPI_INT), File, "the file is");
  CHECK_ERROR(stage_read(MPI_INT, &value, 1).finish(MPI_Status{}, MPI_File{}, 0), File, "the file is");
  CHECK_NOTHROW(Datatype(MPI_Datatype{}));
  MPI_File_set_errhandler(MPI_FILE_NULL, for_files);
  MPI_Errhandler_free(&for_files);
}

TEST_CASE("a view that the host would refuse on one rank holds up no other") {
  const ScratchFile scratch;
  MPI_File file = scratch.open(MPI_MODE_RDONLY);
  HostTypes host;
  const Layout type = Layout::of<int>();
  const auto check_refused = [&](const AnyType& etype, const Layout& filetype, const char* cause) {
    if (world_rank() != 0) return set_view(file, 0, MPI_INT, MPI_INT);
    CHECK_ERROR(set_view(file, 0, etype, filetype), Type, cause);
  };
  check_refused(host.make(MPI_Type_contiguous, 1, MPI_INT), type, "not committed");
  check_refused(indexed_block(1, {1, 0}, type), contiguous(2, type), "etype's displacements");
#ifdef OPEN_MPI
  check_refused(type, indexed({4, 4}, {0, 2}, type), "overlaps itself");
#endif
  MPI_File_close(&file);
}

TEST_CASE("staging works beyond 2 GiB", "[.large]") {
  constexpr int64_t row = (int64_t{1} << 30) + 4096;
  const Layout layout = hvector(2, row, row + 8, Layout(Basic::Byte));
  const auto memory =
      std::make_unique_for_overwrite<std::byte[]>(at(layout.extent()));  // NOLINT(*-avoid-c-arrays)
  const Numbers probes{0, row - 1, row + 8, layout.extent() - 1};
  const Bytes marks = from_hex("01020304");
  scatter(marks, memory.get(), probes);
  const ScratchFile scratch({}, MPI_COMM_SELF);
  MPI_File file = scratch.open();
  set_view(file, 16, MPI_BYTE, MPI_BYTE);
  MPI_Status status;
  {
    const Staged staged = stage(layout, memory.get(), 1);
    REQUIRE(MPI_File_write_at_all(file, 0, staged.data(), staged.count(), staged.type(), &status) ==
            MPI_SUCCESS);
  }
  scatter(Bytes(4), memory.get(), probes);
  const StagedRead read = stage_read(layout, memory.get(), 1);
  REQUIRE(MPI_File_read_at_all(file, 0, read.data(), read.count(), read.type(), &status) == MPI_SUCCESS);
  MPI_File_close(&file);
  CHECK(read.finish(status) == 2 * row);
  CHECK(same(gather(memory.get(), probes), marks));
}

}  // namespace
}  // namespace typeflat::test
