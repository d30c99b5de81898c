#include <list>
#include <set>

#include "host_faults.hpp"
#include "host_file.hpp"

// Runs on the bare host and through the drop-in.
namespace typeflat::test {
namespace {

TEST_CASE("MPI_FILE_NULL is Fortran's 0") {
  CHECK(MPI_File_c2f(MPI_FILE_NULL) == 0);
  CHECK(MPI_File_f2c(0) == MPI_FILE_NULL);
}

TEST_CASE("a file keeps a Fortran handle of its own while others come and go") {
  const ScratchFile scratch({}, MPI_COMM_SELF);
  struct Numbered {
    HostFile file;
    MPI_Fint number = MPI_File_c2f(file);
    explicit Numbered(const std::string& path) : file(path, MPI_MODE_RDONLY, MPI_COMM_SELF) {}
  };
  std::list<Numbered> files;
  Random random(0);
  for (int round = 0; round < 150; ++round) {
    // With a ROMIO prefix or without one, which may decide who serves the file.
    files.emplace_back((host_io() != HostIo::Ompio && random.one_in(3) ? "ufs:" : "") + scratch.path());
    if (random.one_in(2)) files.erase(std::next(files.begin(), random.between(0, std::ssize(files) - 1)));
    std::set<MPI_Fint> numbers{MPI_File_c2f(MPI_FILE_NULL)};
    for (const auto& [file, number] : files) {
      REQUIRE(MPI_File_c2f(file) == number);
      REQUIRE(PMPI_File_c2f(file) == number);
      REQUIRE(MPI_File_f2c(number) == file);
      REQUIRE(PMPI_File_f2c(number) == file);
      REQUIRE(numbers.insert(number).second);
    }
  }
}

TEST_CASE("a file is used and closed through its Fortran handle") {
  const ScratchFile scratch(bytes_of({5, 6, 7}));
  const MPI_Fint number = MPI_File_c2f(scratch.open());
  int value = 0;
  REQUIRE(MPI_File_read_at_all(MPI_File_f2c(number), 4, &value, 1, MPI_INT, MPI_STATUS_IGNORE) ==
          MPI_SUCCESS);
  CHECK(value == 6);
  MPI_File file = MPI_File_f2c(number);
  REQUIRE(MPI_File_close(&file) == MPI_SUCCESS);
  CHECK(file == MPI_FILE_NULL);
}

}  // namespace
}  // namespace typeflat::test
