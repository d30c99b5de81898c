#pragma once

#include <span>

#include "check.hpp"

namespace typeflat::detail {

/// What a file system promises between the processes that share a file. The defaults promise nothing.
struct FileSystem {
  /// One page cache holds the file, so that calls are cheap and a mapping of it is coherent.
  bool is_local = false;
  /// `fcntl` locks reach every client, and a read under one sees each write that has settled.
  bool is_coherent = false;
  /// A write may return before other clients can see it.
  bool writes_behind = true;
  /// A read may miss what another client wrote.
  bool caches_reads = true;
  /// NFS, where hosts flush and revalidate in every call, and programs rely on that.
  bool settles_each_call = false;
  /// `SEEK_DATA` is cheap, and counts data that is not yet on the disk.
  bool tells_holes = false;
  bool is_tmpfs = false;
  bool is_lustre = false;
  bool is_gluster = false;  ///< With no cache of its own.
  /// The unit in which it locks and places data, or 0.
  int64_t stripe = 0;
  /// How many storage targets take the file's stripes in turn, or 0 if that is not known.
  int64_t targets = 0;
};

/// Sets `stripe` and `targets` from a Lustre file's `lustre.lov` attribute. Of several components, the last
/// holds the most data.
void take_lustre_layout(FileSystem& system, std::span<const std::byte> layout);

/// That of an open regular file on `device`. Other than local ones are examined once.
FileSystem file_system_of(int descriptor, std::uint64_t device, int64_t block_size);

/// Whether `path` is on a local file system.
bool is_on_local_disk(const char* path);

}  // namespace typeflat::detail
