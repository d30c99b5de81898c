#pragma once

#include "open_file.hpp"
#include "testing.hpp"

// The hosts and file systems that the tests of lib/io's layers make believe.
namespace typeflat::test {

using detail::FileSystem;
using detail::Flow;
using detail::OpenFile;
using detail::Quirks;
using detail::Range;
using detail::Read;
using detail::Scope;
using detail::Write;

inline constexpr int64_t kibi = 1024;
inline constexpr int64_t mebi = kibi * kibi;

inline constexpr Quirks like_file{};
inline constexpr Quirks like_romio{.host = Quirks::Romio,
                                   .is_strict = false,
                                   .reads_romio_hints = true,
                                   .widest_sieve_alone = INT64_MAX,
                                   .widest_sieve_together = INT64_MAX,
                                   .sync_waits = false,
                                   .is_current_at_shared_pointer = true};

inline constexpr FileSystem local_disk{
    .is_local = true, .is_coherent = true, .writes_behind = false, .caches_reads = false};
inline constexpr FileSystem coherent_server{.is_coherent = true, .caches_reads = false};
inline constexpr FileSystem caching_server{};

/// Gives each rank one `run` of bytes in every `stride`, next to that of the rank before it.
inline void set_strided_view(OpenFile& file, int64_t run, int64_t stride) {
  const Layout byte(Basic::Byte);
  file.set_view(run * file.group().rank(), byte, resized(contiguous(run, byte), 0, stride), "native",
                MPI_INFO_NULL);
}

inline IoReport move_bytes(OpenFile& file, Flow flow, Scope scope, int64_t offset, Bytes& data) {
  return file.transfer({flow, scope, detail::Pointer::None, offset}, data.data(), std::ssize(data), MPI_BYTE)
      .report;
}

inline int64_t sum_over_ranks(int64_t value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

}  // namespace typeflat::test
