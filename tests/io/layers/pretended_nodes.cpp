#include "pretended_nodes.hpp"

#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include <atomic>

#include "cluster.hpp"

namespace typeflat::test {
namespace {

std::atomic<int> pretended_node = -1;
std::atomic<bool> refuses_segments = false;

}  // namespace

PretendedNodes::PretendedNodes(const Ints& places) {
  if (!is_on_cluster()) pretended_node = places[at(world_rank()) % places.size()];
  MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm_);
}

PretendedNodes::~PretendedNodes() {
  pretended_node = -1;
  MPI_Comm_free(&comm_);
}

std::vector<Ints> placements() {
  if (is_on_cluster()) return {{}};
  return {{0, 0, 0, 0, 1, 1, 1, 1}, {0, 1, 2}, {0, 1, 1, 2, 1, 0, 1}};
}

void refuse_shared_memory(bool refuses) { refuses_segments = refuses; }

int64_t descriptors_of(const std::string& path) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/fd"), [&](const auto& link) {
    std::error_code ignored;
    return std::filesystem::read_symlink(link, ignored).filename() == name;
  });
}

}  // namespace typeflat::test

extern "C" int PMPI_Get_processor_name(char* name, int* resultlen) {
  const int node = typeflat::test::pretended_node;
  utsname machine{};
  uname(&machine);
  *resultlen = std::snprintf(name, MPI_MAX_PROCESSOR_NAME, "%s.%d", machine.nodename, node);
  return MPI_SUCCESS;
}

// The hosts ask for theirs with other flags.
extern "C" int shmget(key_t key, std::size_t size, int shmflg) noexcept {
  if (!typeflat::test::refuses_segments || shmflg != (IPC_CREAT | 0600))
    return static_cast<int>(syscall(SYS_shmget, key, size, shmflg));
  errno = ENOSPC;
  return -1;
}
