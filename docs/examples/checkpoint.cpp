// Writes a FLASH checkpoint three ways, and checks that the files are identical.
// Memory holds blocks of 8^3 cells inside 4 guard cells, with 24 variables in each cell.
// The file holds one variable after another, each with every rank's blocks.
#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include <typeflat/typeflat.hpp>

namespace {

constexpr int blocks = 340;
constexpr int variables = 24;
constexpr int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY;

void write_plain(const char* path, const double* mesh, MPI_Datatype memory_type, MPI_Datatype filetype) {
  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_DOUBLE, filetype, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, mesh, 1, memory_type, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

// Keeps the MPI calls, with typeflat in front of them.
void write_staged(const char* path, const double* mesh, MPI_Datatype memory_type, MPI_Datatype filetype) {
  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file);
  typeflat::set_view(file, 0, MPI_DOUBLE, filetype);
  const auto staged = typeflat::stage(memory_type, mesh, 1);
  MPI_File_write_all(file, staged.data(), staged.count(), staged.type(), MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

// Lets typeflat do the I/O.
void write_with_file(const char* path, const double* mesh, MPI_Datatype memory_type, MPI_Datatype filetype) {
  typeflat::File file(MPI_COMM_WORLD, path, mode);
  file.set_view(0, MPI_DOUBLE, filetype);
  file.write_all(mesh, 1, memory_type);
  file.close();
}

using Shape = std::vector<int>;

MPI_Datatype box(const Shape& sizes, const Shape& subsizes, const Shape& starts) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_subarray(static_cast<int>(sizes.size()), sizes.data(), subsizes.data(), starts.data(),
                           MPI_ORDER_C, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::string path = std::string(argc > 1 ? argv[1] : ".") + "/checkpoint.dat";

  std::vector<double> mesh(std::size_t{blocks} * 16 * 16 * 16 * variables);
  std::iota(mesh.begin(), mesh.end(), rank * 1e9);
  MPI_Datatype variable = box({blocks, 16, 16, 16, variables}, {blocks, 8, 8, 8, 1}, {0, 4, 4, 4, 0});
  MPI_Datatype memory_type = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(variables, 1, sizeof(double), variable, &memory_type);
  MPI_Type_commit(&memory_type);
  MPI_Datatype filetype = box({variables, ranks, blocks * 512}, {variables, 1, blocks * 512}, {0, rank, 0});
  if (rank == 0)
    std::printf("The memory type, flattened: %s\n", typeflat::flatten(memory_type).describe().c_str());

  const std::array ways{std::pair("MPI_File_write_all", &write_plain),
                        std::pair("with typeflat::stage", &write_staged),
                        std::pair("typeflat::File", &write_with_file)};
  std::string expected;
  bool identical = true;
  for (const auto& [name, write] : ways) {
    double best = 1e9;
    for (int round = 0; round < 3; ++round) {
      if (rank == 0) std::remove(path.c_str());
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      write(path.c_str(), mesh.data(), memory_type, filetype);
      MPI_Barrier(MPI_COMM_WORLD);
      best = std::min(best, MPI_Wtime() - start);
    }
    if (rank != 0) continue;
    const std::string contents = contents_of(path);
    if (expected.empty()) expected = contents;
    identical = identical && !contents.empty() && contents == expected;
    std::printf("%-22s %7.1f ms %6.2f GB/s\n", name, best * 1e3,
                static_cast<double>(contents.size()) / best / 1e9);
  }
  if (rank == 0) {
    std::puts(identical ? "The three files are identical." : "The files DIFFER.");
    std::remove(path.c_str());
  }
  for (MPI_Datatype* type : {&variable, &memory_type, &filetype}) MPI_Type_free(type);
  MPI_Finalize();
  return identical ? 0 : 1;
}
