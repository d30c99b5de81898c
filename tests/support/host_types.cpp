#include "host_types.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "cluster.hpp"

namespace typeflat::test {

MPI_Datatype HostTypes::construct(Recipe& recipe) {
  std::vector<MPI_Datatype> types;
  types.reserve(recipe.children.size());
  for (Recipe& child : recipe.children) types.push_back(make(child));
  const Ints n(recipe.numbers.begin(), recipe.numbers.end());
  const Ints lengths(recipe.lengths.begin(), recipe.lengths.end());
  const Ints places(recipe.places.begin(), recipe.places.end());
  const Addresses addresses(recipe.places.begin(), recipe.places.end());
  const auto blocks = static_cast<int>(places.size());
  const int order = recipe.order == Order::C ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  switch (recipe.constructor) {
    case Constructor::Basic:
      return std::map<Basic, MPI_Datatype>{
          {Basic::Byte, MPI_BYTE},     {Basic::Char, MPI_CHAR},
          {Basic::Short, MPI_SHORT},   {Basic::Int, MPI_INT},
          {Basic::Long, MPI_LONG},     {Basic::Float, MPI_FLOAT},
          {Basic::Double, MPI_DOUBLE}, {Basic::DoubleComplex, MPI_C_DOUBLE_COMPLEX}}
          .at(recipe.basic);
    case Constructor::Contiguous: return make(MPI_Type_contiguous, n[0], types[0]);
    case Constructor::Vector: return make(MPI_Type_vector, n[0], n[1], n[2], types[0]);
    case Constructor::Hvector: return make(MPI_Type_create_hvector, n[0], n[1], n[2], types[0]);
    case Constructor::Indexed: return make(MPI_Type_indexed, blocks, lengths, places, types[0]);
    case Constructor::Hindexed: return make(MPI_Type_create_hindexed, blocks, lengths, addresses, types[0]);
    case Constructor::IndexedBlock:
      return make(MPI_Type_create_indexed_block, blocks, lengths[0], places, types[0]);
    case Constructor::HindexedBlock:
      return make(MPI_Type_create_hindexed_block, blocks, lengths[0], addresses, types[0]);
    case Constructor::Struct: return make(MPI_Type_create_struct, blocks, lengths, addresses, types);
    case Constructor::Resized: return make(MPI_Type_create_resized, types[0], n[0], n[1]);
    case Constructor::Subarray:
      return make(MPI_Type_create_subarray, blocks, n, lengths, places, order, types[0]);
    case Constructor::Darray: break;
  }
  std::array<Ints, 4> arrays;
  int grid = 1;
  for (const auto& [size, distribution, processes, block] : recipe.dimensions) {
    arrays[0].push_back(static_cast<int>(size));
    arrays[1].push_back(Ints{MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK,
                             MPI_DISTRIBUTE_CYCLIC}[static_cast<std::size_t>(distribution)]);
    arrays[2].push_back(block < 0 ? MPI_DISTRIBUTE_DFLT_DARG : static_cast<int>(block));
    arrays[3].push_back(static_cast<int>(processes));
    grid *= arrays[3].back();
  }
  return make(MPI_Type_create_darray, grid, n[0], static_cast<int>(recipe.dimensions.size()), arrays[0],
              arrays[1], arrays[2], arrays[3], order, types[0]);
}

MPI_Datatype HostTypes::make(Recipe& recipe) {
  MPI_Datatype type = construct(recipe);
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  MPI_Type_get_extent_x(type, &lower, &extent);
  recipe.host_bounds = {lower, extent};
  return type;
}

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

ScratchFile::ScratchFile(const Bytes& contents, MPI_Comm comm) : comm_(comm) {
  static int made = 0;
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  // Nodes may number their processes alike.
  std::array<int, 3> id{getpid(), world_rank(), made++};
  const auto path_of = [&] {
    return std::filesystem::temp_directory_path() /
           ("typeflat-" + std::to_string(id[0]) + '-' + std::to_string(id[1]) + '-' + std::to_string(id[2]));
  };
  if (rank == 0) {
    std::ofstream(path_of(), std::ios::binary)
        .write(reinterpret_cast<const char*>(contents.data()), std::ssize(contents));
    flush_to_server(path_of());
  }
  MPI_Bcast(id.data(), std::ssize(id), MPI_INT, 0, comm);
  path_ = path_of();
}

ScratchFile::~ScratchFile() {
  if (std::uncaught_exceptions() == 0) MPI_Barrier(comm_);
  unlink(path_.c_str());
}

Bytes ScratchFile::contents() const {
  MPI_Barrier(comm_);
  Bytes bytes(std::filesystem::file_size(at_server(path_)));
  std::ifstream(at_server(path_), std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  MPI_Barrier(comm_);
  return bytes;
}

MPI_File ScratchFile::open(int mode, MPI_Info info) const {
  MPI_File file = MPI_FILE_NULL;
  if (MPI_File_open(comm_, path_.c_str(), mode, info, &file) != MPI_SUCCESS)
    throw std::runtime_error("cannot open " + path_);
  return file;
}

}  // namespace typeflat::test
