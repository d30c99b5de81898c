#include "quirks.hpp"

#include <array>
#include <cstdlib>

#include "driver/host_file.hpp"
#include "failure.hpp"
#include "hints.hpp"

namespace typeflat::detail {
namespace {

constexpr Quirks romio{
    .host = Quirks::Romio,
    .is_strict = false,
    .reads_romio_hints = true,
    .strips_prefixes = true,
    .widest_sieve_alone = INT64_MAX,
    .widest_sieve_together = INT64_MAX,
    .sync_waits = false,
    .is_current_at_shared_pointer = true,
    .scales_external_filetypes = false,
    .reads_empty_views = true,
    .sequential_files_have_individual_pointers = false,
    .pointer_stops_at_end = true,
    .pointer_stops_at_end_without_blocking = !host_is_mpich,
};

[[maybe_unused]] constexpr Quirks ompio{
    .host = Quirks::Ompio,
    .is_strict = false,
    .widest_sieve_together = 4096,
    .most_ranks_that_never_wait = 2,
    .is_current_at_shared_pointer = true,
    .scales_external_filetypes = false,
    .allows_part_of_an_etype = true,
    .reads_empty_views = true,
    .enforces_sequential_mode = false,
};

/// Open MPI has both, chooses by settings that have many sources, and tells nobody. Only ROMIO takes this
/// view.
[[maybe_unused]] bool open_mpi_uses_romio() {
  bool takes_view = false;
  Failure().attempt([&] {
    const HostFile file = HostFile::anonymous();
    takes_view =
        MPI_File_set_view(file.get(), 0, MPI_BYTE, MPI_BYTE, "internal", MPI_INFO_NULL) == MPI_SUCCESS;
  });
  return takes_view;
}

bool is_posix_driver(const std::string& prefix) {
  constexpr std::array names{"gpfs", "lustre", "nfs", "panfs", "ufs", "xfs"};
  return std::ranges::count(names, normalised(prefix)) != 0;
}

}  // namespace

const Quirks& Quirks::of_host() {
#ifdef OPEN_MPI
  static const Quirks quirks = open_mpi_uses_romio() ? romio : ompio;
  return quirks;
#else
  return romio;
#endif
}

std::optional<std::string> posix_name(const std::string& path) {
  const std::size_t colon = path.find(':');
  const char* const forced = std::getenv("ROMIO_FSTYPE_FORCE");
  if ((colon == std::string::npos && forced == nullptr) || !Quirks::of_host().strips_prefixes) return path;
  const std::string prefixed = colon != std::string::npos ? path : forced + path;
  const std::size_t end = prefixed.find(':');
  if (end == std::string::npos || !is_posix_driver(prefixed.substr(0, end))) return std::nullopt;
  return prefixed.substr(end + 1);
}

}  // namespace typeflat::detail
