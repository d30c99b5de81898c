#pragma once

#include <optional>
#include <string>

#include "check.hpp"

namespace typeflat::detail {

/// Where a host's MPI-IO differs from `File`, whose ways are the defaults, and programs can depend on it.
struct Quirks {
  enum Host : std::uint8_t { None, Romio, Ompio };

  Host host = None;
  /// Bad or unequal hints and unequal etypes are errors, and a collective call never fails on one rank only.
  bool is_strict = true;
  bool reads_romio_hints = false;
  /// "ufs:name" and the like stand for "name".
  bool strips_prefixes = false;

  /// The host rewrites the gaps between runs that are at most this far apart, on average.
  int64_t widest_sieve_alone = 0;
  /// What it allows beyond that in collective calls, unless threads may call at once.
  int64_t widest_sieve_together = 0;

  /// Collective calls on up to this many ranks wait for no other rank.
  int most_ranks_that_never_wait = 1;
  bool sync_waits = true;

  /// Otherwise `MPI_DISPLACEMENT_CURRENT` is also beyond every individual pointer.
  bool is_current_at_shared_pointer = false;
  bool scales_external_filetypes = true;
  bool allows_part_of_an_etype = false;
  bool reads_empty_views = false;
  bool enforces_sequential_mode = true;
  bool sequential_files_have_individual_pointers = true;
  /// After a short read of contiguous bytes into contiguous memory, the pointer is where the read ended.
  bool pointer_stops_at_end = false;
  bool pointer_stops_at_end_without_blocking = false;

  /// Those of the MPI-IO that this process's MPI uses. It asks the host once.
  static const Quirks& of_host();
};

/// The name by which the system knows `path`. Nothing if only the host can tell what it means.
std::optional<std::string> posix_name(const std::string& path);

}  // namespace typeflat::detail
