#include "host_file.hpp"
#include "scratch_folder.hpp"

// A file is what was opened, whatever its name comes to mean.
namespace typeflat::test {
namespace {

constexpr int temporary = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;

TEST_CASE("MPI: data goes to the file that was opened, after a chdir", "[identity]") {
  const int others = GENERATE(0, 64);
  INFO(others << " other files are open");
  const ScratchFile scratch;
  std::deque<HostFile> crowd;
  for (int i = 0; i < others; ++i) crowd.emplace_back(scratch.path(), MPI_MODE_RDONLY);
  const ScratchFolder first;
  const ScratchFolder second;
  store(second / "data", from_hex("aabbccdd"));
  {
    const WorkingIn at_opening(first);
    const HostFile file("data", MPI_MODE_CREATE | MPI_MODE_RDWR);
    const WorkingIn at_writing(second);
    REQUIRE(file.view(0, MPI_INT, "external32") == MPI_SUCCESS);
    const int palindrome = 0x01020201;  // The same bytes on a host that does not convert.
    CHECK(MPI_File_write(file, &palindrome, 1, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  }
  CHECK(same(stored(first / "data"), from_hex("01020201")));
  CHECK(same(stored(second / "data"), from_hex("aabbccdd")));
}

TEST_CASE("MPI: closing deletes the file that was opened, after a chdir", "[identity]") {
  const ScratchFolder first;
  const ScratchFolder second;
  store(second / "data", Bytes(4));
  const WorkingIn at_opening(first);
  std::optional<HostFile> file(std::in_place, "data", temporary);
  const WorkingIn at_closing(second);
  file.reset();
  CHECK_FALSE(std::filesystem::exists(first / "data"));
  CHECK(std::filesystem::exists(second / "data"));
}

TEST_CASE("MPI: closing does not delete a file that has taken the name", "[identity]") {
  const ScratchFolder folder;
  {
    const HostFile file(folder / "data", temporary);
    store(folder / "newer", Bytes(4));
    std::filesystem::rename(folder / "newer", folder / "data");
  }
  CHECK(std::filesystem::exists(folder / "data"));
}

}  // namespace
}  // namespace typeflat::test
