#include <sys/resource.h>

#include "clusters.hpp"
#include "host_file.hpp"
#include "scratch_folder.hpp"
#include "small_disk.hpp"

// What fits on the host fits with the drop-in.
namespace typeflat::test {
namespace {

/// Opens and writes up to `count` files at once, with only ten descriptors to spare. Returns how many.
int files_open_at_once(int count) {
  const ScratchFolder folder;
  const auto in_use = std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
  rlimit old{};
  getrlimit(RLIMIT_NOFILE, &old);
  const rlimit tight{static_cast<rlim_t>(in_use + count + 10), old.rlim_max};
  REQUIRE(setrlimit(RLIMIT_NOFILE, &tight) == 0);
  std::vector<MPI_File> files;
  for (const int i : counting(count)) {
    MPI_File file = MPI_FILE_NULL;
    if (MPI_File_open(MPI_COMM_WORLD, (folder / std::to_string(i)).c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR,
                      MPI_INFO_NULL, &file) != MPI_SUCCESS)
      break;
    files.push_back(file);
  }
  for (int i = 0; MPI_File file : files) {
    MPI_File_write_at_all(file, 0, &i, 1, MPI_INT, MPI_STATUS_IGNORE);
    ++i;
  }
  for (MPI_File& file : files) MPI_File_close(&file);
  setrlimit(RLIMIT_NOFILE, &old);
  const auto holds_its_number = [&](int i) { return stored<int>(folder / std::to_string(i)) == Ints{i}; };
  return static_cast<int>(std::ranges::count_if(counting(static_cast<int>(files.size())), holds_its_number));
}

TEST_CASE("MPI: a file takes one descriptor", "[limits]") { CHECK(files_open_at_once(990) == 990); }

#ifdef MPICH_VERSION
// MPICH has 2,048 communicators.
TEST_CASE("MPI: a file takes one communicator", "[limits]") { CHECK(files_open_at_once(2000) == 2000); }
#endif

TEST_CASE("MPI: clusters of short runs fit on a disk that is smaller than their span", "[small_disk]") {
  const SmallDisk disk;
  if (!disk.is_mounted()) return;
  REQUIRE(mount(nullptr, disk.path().c_str(), nullptr, MS_REMOUNT, "size=16m") == 0);
  HostTypes host;
  const Ints values = counting(clustered_ints);
  for (const auto write_at : {MPI_File_write_at, MPI_File_write_at_all}) {
    const HostFile file(disk.path() + "/file", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE);
    file.view(0, clusters(host));
    CHECK(class_of(write_at(file, 0, values.data(), clustered_ints, MPI_INT, MPI_STATUS_IGNORE)) ==
          MPI_SUCCESS);
    Ints found(clustered_ints);
    MPI_File_read_at(file, 0, found.data(), clustered_ints, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(same(bytes_of(found), bytes_of(values)));
  }
}

}  // namespace
}  // namespace typeflat::test
