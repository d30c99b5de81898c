#include "file_system.hpp"

#include <linux/limits.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <vector>

namespace typeflat::detail {
namespace {

/// As `statfs` reports them.
enum Magic : std::uint32_t {
  Bcachefs = 0xca451a4e,
  Btrfs = 0x9123683e,
  Ceph = 0x00c36400,
  Ext4 = 0xef53,
  F2fs = 0xf2f52010,
  Fuse = 0x65735546,
  Gpfs = 0x47504653,
  Lustre = 0x0bd00bd0,
  Nfs = 0x6969,
  Overlay = 0x794c7630,
  Ramfs = 0x858458f6,
  Tmpfs = 0x01021994,
  Xfs = 0x58465342,
  Zfs = 0x2fc12fc1,
};

bool is_local(const struct statfs& system) {
  constexpr std::array kinds{Bcachefs, Btrfs, Ext4, F2fs, Overlay, Ramfs, Tmpfs, Xfs, Zfs};
  return std::ranges::count(kinds, static_cast<std::uint32_t>(system.f_type)) != 0;
}

FileSystem local(const struct statfs& system) {
  const bool tells_holes = std::ranges::count(std::array{Ext4, Overlay, Tmpfs, Xfs},
                                              static_cast<std::uint32_t>(system.f_type)) != 0;
  return {.is_local = true,
          .is_coherent = true,
          .writes_behind = false,
          .caches_reads = false,
          .tells_holes = tells_holes,
          .is_tmpfs = static_cast<std::uint32_t>(system.f_type) == Tmpfs};
}

/// A line of /proc/self/mountinfo.
struct Mount {
  std::string point;
  std::string type;
  std::string options;

  [[nodiscard]] bool has(const std::string& option) const {
    return ("," + options + ",").find("," + option + ",") != std::string::npos;
  }
};

std::vector<Mount> mounts_of(std::uint64_t device) {
  const std::string wanted = std::to_string(major(device)) + ":" + std::to_string(minor(device));
  std::vector<Mount> mounts;
  std::ifstream table("/proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    std::istringstream words(line);
    std::string skipped;
    std::string numbers;
    Mount mount;
    words >> skipped >> skipped >> numbers >> skipped >> mount.point;
    while (words >> skipped && skipped != "-") {
    }
    words >> mount.type >> skipped >> mount.options;
    if (numbers == wanted) mounts.push_back(mount);
  }
  return mounts;
}

/// FUSE refuses shared mappings of files that bypass the page cache.
bool bypasses_page_cache(int descriptor) {
  void* const mapping = mmap(nullptr, 1, PROT_READ, MAP_SHARED, descriptor, 0);
  if (mapping == MAP_FAILED) return errno == ENODEV;
  munmap(mapping, 1);
  return false;
}

/// A GlusterFS client lists its layers under the root of its mount.
bool is_gluster_without_caches(const Mount& mount) {
  if (mount.type != "fuse.glusterfs") return false;
  std::error_code error;
  for (std::filesystem::directory_iterator layer(mount.point + "/.meta/graphs/active", error), end;
       layer != end; layer.increment(error)) {
    const auto is_one = [&](const char* cache) { return layer->path().native().ends_with(cache); };
    if (std::ranges::any_of(std::array{"-io-cache", "-md-cache", "-quick-read", "-read-ahead"}, is_one))
      return false;
  }
  return !error;
}

/// 0 if it lies beyond the bytes.
template <class Number>
Number number_at(std::span<const std::byte> bytes, std::size_t offset) {
  Number number = 0;
  if (offset + sizeof(number) <= bytes.size()) std::memcpy(&number, &bytes[offset], sizeof(number));
  return number;
}

FileSystem examine(const struct statfs& system, std::uint64_t device) {
  const auto is_mounted = [&](auto test) { return std::ranges::any_of(mounts_of(device), test); };
  constexpr FileSystem parallel{.is_coherent = true, .writes_behind = false, .caches_reads = false};
  switch (static_cast<std::uint32_t>(system.f_type)) {
    case Ceph:
    case Gpfs: return parallel;
    case Lustre: {
      FileSystem lustre = parallel;
      lustre.is_lustre = true;
      lustre.is_coherent = is_mounted([](const Mount& mount) { return mount.has("flock"); });
      return lustre;
    }
    case Nfs: {
      const auto locks_on_server = [](const Mount& mount) {
        return !mount.has("nolock") && !mount.has("local_lock=all") && !mount.has("local_lock=posix");
      };
      return {.is_coherent = is_mounted(locks_on_server), .settles_each_call = true};
    }
    case Fuse:
      if (!is_mounted(is_gluster_without_caches)) return {};
      return {.is_coherent = true, .caches_reads = false, .is_gluster = true};
    default: return {};
  }
}

}  // namespace

// The offsets are those of `lov_comp_md_v1`, its entries and `lov_user_md_v1` in lustre_user.h.
void take_lustre_layout(FileSystem& system, std::span<const std::byte> layout) {
  constexpr std::uint32_t composite = 0x0bd60bd0;
  constexpr std::array<std::uint32_t, 2> plain{0x0bd10bd0, 0x0bd30bd0};
  constexpr std::size_t entry_count = 14;
  constexpr std::size_t first_entry = 32;
  constexpr std::size_t entry_size = 48;
  constexpr std::size_t flags_in_entry = 4;
  constexpr std::uint32_t extension_or_parity = 0x40 | 0x80;  // Such components hold none of the file's data.
  constexpr std::size_t offset_in_entry = 24;
  constexpr std::size_t stripe_size = 24;
  constexpr std::size_t stripe_count = 28;
  constexpr std::uint16_t most_targets = 2000;  // Higher counts stand for "all".
  std::size_t start = 0;
  const bool is_composite = number_at<std::uint32_t>(layout, 0) == composite;
  const std::size_t entries = is_composite ? number_at<std::uint16_t>(layout, entry_count) : 0;
  for (std::size_t entry = first_entry; entry < first_entry + (entries * entry_size); entry += entry_size) {
    if ((number_at<std::uint32_t>(layout, entry + flags_in_entry) & extension_or_parity) == 0)
      start = number_at<std::uint32_t>(layout, entry + offset_in_entry);
  }
  const auto stripe = number_at<std::uint32_t>(layout, start + stripe_size);
  if (std::ranges::count(plain, number_at<std::uint32_t>(layout, start)) == 0 || stripe == 0) return;
  const auto targets = number_at<std::uint16_t>(layout, start + stripe_count);
  system.stripe = stripe;
  system.targets = targets <= most_targets ? targets : 0;
}

FileSystem file_system_of(int descriptor, std::uint64_t device, int64_t block_size) {
  static std::mutex mutex;
  static auto& examined = *new std::map<std::uint64_t, FileSystem>();
  const std::lock_guard guard(mutex);
  auto known = examined.find(device);
  if (known == examined.end()) {
    struct statfs system{};
    if (fstatfs(descriptor, &system) != 0) return {};
    if (is_local(system)) return local(system);
    known = examined.emplace(device, examine(system, device)).first;
  }
  FileSystem system = known->second;
  if (system.is_gluster && !bypasses_page_cache(descriptor)) system = {.is_gluster = true};
  system.stripe = block_size;
  if (!system.is_lustre) return system;
  std::vector<std::byte> layout(XATTR_SIZE_MAX);
  layout.resize(
      as_size(std::max<int64_t>(fgetxattr(descriptor, "lustre.lov", layout.data(), layout.size()), 0)));
  take_lustre_layout(system, layout);
  return system;
}

bool is_on_local_disk(const char* path) {
  struct statfs system{};
  return statfs(path, &system) == 0 && is_local(system);
}

}  // namespace typeflat::detail
