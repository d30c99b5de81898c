#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <future>
#include <iostream>

#include "file_calls.hpp"
#include "scratch_folder.hpp"

// The shared pointer and atomic mode need nothing but the file itself.
namespace typeflat::test {
namespace {

/// Namespaces and capabilities belong to a thread, and end with it.
void on_own_thread(const std::function<void()>& action) { std::async(std::launch::async, action).get(); }

/// Collective: gives the calling thread a /dev/shm of its own, and any `other_namespaces`.
bool isolate(unsigned long mount_flags, int other_namespaces) {
  const bool is_isolated = unshare(CLONE_NEWNS | other_namespaces) == 0 &&
                           mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                           mount("tmpfs", "/dev/shm", "tmpfs", mount_flags, nullptr) == 0;
  if (ranks_where(is_isolated) == world_size()) return true;
  std::cout << "skipped: no right to make namespaces\n";
  return false;
}

/// Makes permissions bind the calling thread, even if it is root's.
void obey_permissions() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  REQUIRE(syscall(SYS_capget, &header, sets.data()) == 0);
  sets[0].effective &= ~(1U << CAP_DAC_OVERRIDE);
  REQUIRE(syscall(SYS_capset, &header, sets.data()) == 0);
}

void check_shared_pointer(const std::string& path, MPI_Info info = MPI_INFO_NULL) {
  {
    const HostFile file(path, MPI_MODE_RDWR, MPI_COMM_WORLD, info);
    for (const int record : counting(3, 3 * world_rank()))
      CHECK(MPI_File_write_shared(file, &record, 1, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(file.ask(MPI_File_get_position_shared) == 24);
  }
  Ints records = stored<int>(path);
  std::ranges::sort(records);
  CHECK(records == counting(6));
  MPI_Barrier(MPI_COMM_WORLD);
}

void check_atomic_mode(const std::string& path, MPI_Info info = MPI_INFO_NULL) {
  constexpr int n = 500;
  HostTypes host;
  const HostFile file(path, MPI_MODE_RDWR, MPI_COMM_WORLD, info);
  file.view(0, spaced_ints(host, 3));
  REQUIRE(MPI_File_set_atomicity(file, 1) == MPI_SUCCESS);
  int failed = 0;
  int torn = 0;
  for (int round = 0; round < 50; ++round) {
    Ints values(n, (2 * round) + world_rank());
    failed |= MPI_File_write_at(file, 0, values.data(), n, MPI_INT, MPI_STATUS_IGNORE);
    failed |= MPI_File_read_at(file, 0, values.data(), n, MPI_INT, MPI_STATUS_IGNORE);
    if (std::ranges::count(values, values[0]) != n) ++torn;
  }
  CHECK(failed == MPI_SUCCESS);
  CHECK(torn == 0);
}

TEST_CASE("MPI: ranks with a /dev/shm each share one pointer", "[containers]") {
  const ScratchFile scratch;
  on_own_thread([&] {
    if (!isolate(0, 0)) return;
    check_shared_pointer(scratch.path());
    check_atomic_mode(scratch.path());
  });
}

TEST_CASE("MPI: ranks with System V segments of their own share one pointer", "[containers]") {
  const ScratchFile scratch;
  on_own_thread([&] {
    if (!isolate(0, CLONE_NEWIPC)) return;
    // Each namespace counts from 0, so these have the numbers that rank 0's next segments will get.
    constexpr std::size_t size = 1 << 16;
    std::vector<const std::byte*> unrelated(world_rank() == 1 ? 4 : 0);
    for (const std::byte*& segment : unrelated)
      segment = static_cast<const std::byte*>(shmat(shmget(IPC_PRIVATE, size, 0600), nullptr, SHM_RDONLY));
    check_shared_pointer(scratch.path());
    check_atomic_mode(scratch.path());
    for (const std::byte* segment : unrelated) {
      CHECK(same(Bytes(segment, segment + size), Bytes(size)));
      shmdt(segment);
    }
  });
}

TEST_CASE("MPI: the shared pointer and atomic mode need no writable /dev/shm", "[containers]") {
  const ScratchFile scratch;
  on_own_thread([&] {
    if (!isolate(MS_RDONLY, 0)) return;
    check_shared_pointer(scratch.path());
    check_atomic_mode(scratch.path());
  });
}

TEST_CASE("MPI: across nodes, the shared pointer and atomic mode need no writable folder", "[shared_state]") {
  using std::filesystem::perms;
  const ScratchFolder folder;
  if (world_rank() == 0) {
    store(folder / "data", {});
    std::filesystem::permissions(folder.path(), perms::owner_read | perms::owner_exec);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  on_own_thread([&] {
    obey_permissions();
    REQUIRE_FALSE(std::ofstream(folder / "other").is_open());
    const Info info{{"typeflat_ranks_per_node", "1"}};
    SECTION("the shared pointer") { check_shared_pointer(folder / "data", info.get()); }
    SECTION("atomic mode") { check_atomic_mode(folder / "data", info.get()); }
  });
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 0) std::filesystem::permissions(folder.path(), perms::owner_all);
}

}  // namespace
}  // namespace typeflat::test
