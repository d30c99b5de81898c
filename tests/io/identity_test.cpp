#include "catch.hpp"
#include "scratch_folder.hpp"

// A file is what was opened, whatever its name comes to mean.
namespace typeflat::test {
namespace {

constexpr int temporary = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;

TEST_CASE("File deletes its own file after a chdir", "[identity]") {
  const bool is_closed = GENERATE(true, false);
  const ScratchFolder first;
  const ScratchFolder second;
  store(second / "data", Bytes(4));
  const WorkingIn at_opening(first);
  std::optional<File> file(std::in_place, MPI_COMM_WORLD, "data", temporary);
  const WorkingIn at_closing(second);
  if (is_closed) file->close();
  file.reset();
  CHECK_FALSE(std::filesystem::exists(first / "data"));
  CHECK(std::filesystem::exists(second / "data"));
}

TEST_CASE("File does not delete a file that has taken its name", "[identity]") {
  const ScratchFolder folder;
  {
    const File file(MPI_COMM_WORLD, folder / "data", temporary);
    store(folder / "newer", Bytes(4));
    std::filesystem::rename(folder / "newer", folder / "data");
  }
  CHECK(std::filesystem::exists(folder / "data"));
}

}  // namespace
}  // namespace typeflat::test
