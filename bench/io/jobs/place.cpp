#include "place.hpp"

#include <mntent.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "descriptor.hpp"
#include "part.hpp"

namespace typeflat::bench::jobs {
namespace {

std::string file_system_of(const std::string& folder) {
  const std::string path = std::filesystem::canonical(folder).string() + '/';
  std::string type = "unknown";
  FILE* const mounts = setmntent("/proc/self/mounts", "r");
  if (mounts == nullptr) return type;
  std::size_t longest = 0;
  while (const mntent* mount = getmntent(mounts)) {
    const std::string point = std::filesystem::path(mount->mnt_dir) / "";
    if (!path.starts_with(point) || point.size() < longest) continue;
    longest = point.size();
    type = mount->mnt_type;
  }
  endmntent(mounts);
  return type;
}

int64_t count_nodes() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int rank = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return over_ranks(MPI_SUM, rank == 0 ? 1 : 0);
}

/// No MPI call tells, so this follows Open MPI's own choice. The other MPIs have only ROMIO.
bool uses_romio(const std::string& mpi, const std::string& file_system) {
  if (!mpi.starts_with("Open MPI")) return true;
  const std::string wanted = setting("OMPI_MCA_io", "");
  if (wanted.empty()) return file_system == "lustre" && mpi.starts_with("Open MPI 4");
  return wanted.starts_with('^') == (wanted.find("ompio") != std::string::npos);
}

double time_small_write(const std::string& path) {
  constexpr int calls = 500;
  const std::array<std::byte, 8> bytes{};
  // GlusterFS fails some of the ranks that create a file at once.
  if (world_rank() == 0) Descriptor(path, O_WRONLY | O_CREAT).write(0, bytes);
  const auto write_all = [&] {
    const Descriptor file(path, O_WRONLY);
    for (int64_t i = 0; i < calls; ++i) file.write(16 * ((i * world_size()) + world_rank()), bytes);
  };
  // The least of several, since one stall would rule out a method for the whole run.
  return std::min({time_collective(write_all), time_collective(write_all), time_collective(write_all)}) /
         calls;
}

}  // namespace

ScratchFolder::ScratchFolder(const std::string& parent) : path_(parent + "/typeflat-jobs-XXXXXX") {
  int error = world_rank() == 0 && mkdtemp(path_.data()) == nullptr ? errno : 0;
  MPI_Bcast(&error, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (error != 0) throw std::invalid_argument("cannot write in " + parent + ": " + std::strerror(error));
  MPI_Bcast(path_.data(), static_cast<int>(path_.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  if (over_ranks(MPI_MIN, access(path_.c_str(), W_OK)) == 0) return;
  rmdir(path_.c_str());
  throw std::invalid_argument("not all ranks share " + parent);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (world_rank() == 0 || std::uncaught_exceptions() > 0) std::filesystem::remove_all(path_, ignored);
}

Place survey(ScratchFolder& folder) {
  const std::string mpi = host_name();
  const std::string file_system = file_system_of(folder.path());
  const bool is_romio = uses_romio(mpi, file_system);
  return {.mpi = mpi,
          .mpi_io = is_romio ? "ROMIO" : "OMPIO",
          .file_system = file_system,
          .ranks = world_size(),
          .nodes = count_nodes(),
          .small_write_seconds = time_small_write(folder.new_path()),
          // Open MPI 4's ROMIO crashes in them.
          .has_nonblocking_collectives = !is_romio || !mpi.starts_with("Open MPI 4")};
}

}  // namespace typeflat::bench::jobs
