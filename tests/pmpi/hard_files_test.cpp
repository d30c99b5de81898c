#include <sys/stat.h>

#include "host_file.hpp"
#include "small_disk.hpp"

// Cases that some host gets wrong.
namespace typeflat::test {
namespace {

TEST_CASE("MPI: a view and single writes into its gaps lose nothing", "[2]") {
  constexpr int n = 2000;
  HostTypes host;
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR);
  file.view(0, spaced_ints(host, 2 - world_rank()));
  for (int round = 1; round <= 20; ++round) {
    const Ints values(n, round);
    for (int i = 0; i < (world_rank() == 0 ? 10 : 0); ++i)
      MPI_File_write_at(file, 0, values.data(), n, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < (world_rank() == 1 ? n : 0); ++i)
      MPI_File_write_at(file, (2 * i) + 1, &round, 1, MPI_INT, MPI_STATUS_IGNORE);
    REQUIRE(same(scratch.contents(), bytes_of(Ints(2 * at(n), round))));
  }
}

TEST_CASE("MPI: every kind of read stops at the end of the file", "[2]") {
  HostTypes host;
  const ScratchFile scratch(bytes_of(counting(5)));
  const HostFile file(scratch.path(), MPI_MODE_RDONLY);
  file.view(MPI_Offset{4} * world_rank(), spaced_ints(host, 2));
  for (int kind = 0; kind < 3; ++kind) {
    Ints values(6, -1);
    MPI_Status status;
    MPI_Request request = MPI_REQUEST_NULL;
    if (kind == 0) MPI_File_read_at(file, 0, values.data(), 6, MPI_INT, &status);
    if (kind == 1) MPI_File_read_at_all(file, 0, values.data(), 6, MPI_INT, &status);
    if (kind == 2) MPI_File_iread_at(file, 0, values.data(), 6, MPI_INT, &request);
    if (kind == 2) MPI_Wait(&request, &status);
    CHECK(count_in(status) == 3 - world_rank());
    CHECK(values == (world_rank() == 0 ? Ints{0, 2, 4, -1, -1, -1} : Ints{1, 3, -1, -1, -1, -1}));
  }
}

TEST_CASE("MPI: overlapping writes hide no gap, also in a write-only file") {
  HostTypes host;
  const ScratchFile scratch(bytes_of(counting(4)));
  const HostFile file(scratch.path(), MPI_MODE_WRONLY);
  file.view(0, host.make(MPI_Type_vector, 2, 1, 3, MPI_INT));
  CHECK(MPI_File_write_all(file, Ints{7, 8}.data(), 2, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  CHECK(same(scratch.contents(), bytes_of(Ints{7, 1, 2, 8})));
}

TEST_CASE("MPI: tiles may interleave, and a large hole stays sparse") {
  HostTypes host;
  const ScratchFile scratch({}, MPI_COMM_SELF);
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_SELF);
  file.view(0, host.make(MPI_Type_create_resized, host.make(MPI_Type_vector, 4, 1, 4, MPI_INT), 0, 4));
  MPI_File_write_at(file, 0, counting(4, 1).data(), 4, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(is_error(MPI_File_write_at(file, 0, Ints(17).data(), 17, MPI_INT, MPI_STATUS_IGNORE), unsuitable_type,
                 "twice"));
  CHECK(same(scratch.contents(), bytes_of(Ints{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4})));

  constexpr MPI_Aint hole = MPI_Aint{5} << 30;
  file.view(0, host.make(MPI_Type_create_hvector, 2, 1, hole, MPI_INT));
  MPI_File_write_all(file, Ints{1, 2}.data(), 2, MPI_INT, MPI_STATUS_IGNORE);
  struct stat status{};
  stat(scratch.path().c_str(), &status);
  CHECK(status.st_size == hole + 4);
  CHECK(status.st_blocks * 512 < 1 << 20);
}

TEST_CASE("MPI: filetypes are legal or say why not") {
  HostTypes host;
  const auto at_bytes = [&](const Ints& lengths, const HostTypes::Addresses& places) {
    return host.make(MPI_Type_create_hindexed, 2, lengths, places, MPI_INT);
  };
  const ScratchFile scratch(bytes_of(counting(8)));
  Ints values(4);
  {
    const HostFile reader(scratch.path(), MPI_MODE_RDONLY);
    reader.view(0, at_bytes({2, 2}, {0, 4}));
    MPI_File_read_all(reader, values.data(), 4, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(values == Ints{0, 1, 1, 2});
  }
  const HostFile file(scratch.path(), MPI_MODE_RDWR);
  CHECK(is_error(file.view(0, at_bytes({2, 2}, {0, 4})), unsuitable_type, "overlaps"));
  CHECK(is_error(file.view(0, at_bytes({1, 1}, {8, 0})), unsuitable_type, "decrease"));
  CHECK(is_error(file.view(0, at_bytes({1, 1}, {-4, 0})), MPI_ERR_IO, "negative"));
  CHECK(is_error(file.view(0, spaced_ints(host, 0)), unsuitable_type, "extent of 0"));
  CHECK(is_error(file.view(-1, MPI_INT), MPI_ERR_ARG, "displacement"));
  CHECK(file.view(0, host.make(MPI_Type_contiguous, 0, MPI_INT)) == MPI_SUCCESS);
  CHECK(
      is_error(MPI_File_write(file, values.data(), 1, MPI_INT, MPI_STATUS_IGNORE), unsuitable_type, "empty"));

  CHECK(MPI_File_read(file, values.data(), 1, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  CHECK(is_error(file.view(0, MPI_SHORT), MPI_ERR_ARG, "whole number"));
  MPI_Datatype backwards = at_bytes({1, 1}, {4, 0});
  CHECK(is_error(MPI_File_write(file, values.data(), 1, backwards, MPI_STATUS_IGNORE), MPI_ERR_TYPE,
                 "not committed"));
  CHECK(is_error(
      MPI_File_set_view(file, 0, HostTypes::committed(backwards), MPI_DOUBLE, "native", MPI_INFO_NULL),
      unsuitable_type, "etype's displacements"));

  // Only a view that is never expanded can be this large.
  MPI_Datatype row = host.make(MPI_Type_vector, 1000000, 1, 2, MPI_INT);
  CHECK(file.view(0, host.make(MPI_Type_create_hvector, 1000000, 1, 8000000, row)) == MPI_SUCCESS);
  MPI_File_read_at_all(file, 0, values.data(), 4, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(values == Ints{0, 2, 4, 6});
}

TEST_CASE("MPI: a full disk is an error", "[.mount]") {
  const SmallDisk disk;
  if (!disk.is_mounted()) return;
  const HostFile file(disk.path() + "/file", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE);
  const Ints values(1 << 20, 1);
  CHECK(is_error(MPI_File_write_at_all(file, 0, values.data(), 1 << 20, MPI_INT, MPI_STATUS_IGNORE),
                 MPI_ERR_NO_SPACE, "space"));
  // Only the last rank writes beyond what is there, and the pointer must stay in step.
  const int count = world_rank() == 0 ? 1 : 1 << 20;
  const int code = MPI_File_write_ordered(file, values.data(), count, MPI_INT, MPI_STATUS_IGNORE);
  if (world_rank() != 0) CHECK(class_of(code) == MPI_ERR_NO_SPACE);
  CHECK(file.ask(MPI_File_get_position_shared) == 4 * (1 + (MPI_Offset{world_size() - 1} << 20)));
}

}  // namespace
}  // namespace typeflat::test
