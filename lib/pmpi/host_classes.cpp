#include "host_classes.hpp"

#include "errors.hpp"

namespace typeflat::pmpi {
namespace {

struct Departure {
  std::optional<CallKind> kind;  ///< Nothing for all.
  ErrorClass own;
  int mpich;
  int open_mpi_romio;
  int ompio;
};

/// The first row that fits applies.
constexpr auto departures = std::to_array<Departure>({
    {{}, invalid_type, MPI_ERR_TYPE, MPI_ERR_TYPE, MPI_ERR_TYPE},
    {{}, invalid_whence, MPI_ERR_ARG, MPI_ERR_ARG, MPI_ERR_ARG},
    {CallKind::SetView, ErrorClass::Type, MPI_ERR_IO, MPI_ERR_TYPE, MPI_ERR_TYPE},
    {CallKind::SetView, misplaced_current, MPI_ERR_ARG, MPI_ERR_ARG, MPI_ERR_DISP},
    {CallKind::SetSize, ErrorClass::ReadOnly, MPI_ERR_READ_ONLY, MPI_ERR_READ_ONLY, MPI_ERR_OTHER},
    {CallKind::SetSize, ErrorClass::Arg, MPI_ERR_ARG, MPI_ERR_ARG, MPI_ERR_OTHER},
    {CallKind::Preallocate, ErrorClass::ReadOnly, MPI_ERR_IO, MPI_ERR_IO, MPI_ERR_READ_ONLY},
    {CallKind::Sync, ErrorClass::ReadOnly, MPI_ERR_READ_ONLY, MPI_ERR_READ_ONLY, MPI_ERR_ACCESS},
    {CallKind::Seek, ErrorClass::Arg, MPI_ERR_ARG, MPI_ERR_ARG, MPI_ERR_OTHER},
    {CallKind::SharedTransfer, ErrorClass::ReadOnly, MPI_ERR_IO, MPI_ERR_IO, MPI_ERR_READ_ONLY},
    {CallKind::Begin, ErrorClass::ReadOnly, MPI_ERR_IO, MPI_ERR_IO, MPI_ERR_READ_ONLY},
    {CallKind::BeginAtPointer, ErrorClass::ReadOnly, MPI_ERR_IO, MPI_ERR_IO, MPI_ERR_READ_ONLY},
    {CallKind::BeginAtPointer, split_out_of_turn, MPI_ERR_IO, MPI_ERR_IO, MPI_ERR_OTHER},
    {{}, split_out_of_turn, MPI_ERR_IO, MPI_ERR_IO, MPI_ERR_REQUEST},
    {{}, ErrorClass::Type, MPI_ERR_IO, MPI_ERR_IO, MPI_ERR_TYPE},
    {{}, ErrorClass::NotSame, MPI_ERR_ARG, MPI_ERR_ARG, MPI_ERR_NOT_SAME},
});

}  // namespace

int hosts_code(const detail::Quirks& quirks, CallKind kind, const Error& error) {
  const auto* const row = std::ranges::find_if(departures, [&](const Departure& departure) {
    return departure.own == error.error_class() && departure.kind.value_or(kind) == kind;
  });
  if (row == departures.end()) return code_for(mpi_error_class(error.error_class()), error.what());
  if (detail::host_is_mpich) return code_for(row->mpich, error.what());
  return code_for(quirks.host == detail::Quirks::Romio ? row->open_mpi_romio : row->ompio, error.what());
}

}  // namespace typeflat::pmpi
