#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "file_access.hpp"
#include "typemap.hpp"

// The known faults of the host MPIs, which limit where they serve as a second opinion. Here the drop-in stays
// right. In whatever else a host departs from the standard, the drop-in follows it.
namespace typeflat::test {

enum class HostIo : std::uint8_t { Mpich, OpenMpiRomio, Ompio };

inline HostIo host_io() {
#ifdef OPEN_MPI
  const char* const choice = std::getenv("OMPI_MCA_io");
  return choice != nullptr && std::string_view(choice) == "^ompio" ? HostIo::OpenMpiRomio : HostIo::Ompio;
#else
  return HostIo::Mpich;
#endif
}

inline bool host_has_romio() { return host_io() != HostIo::Ompio; }

// Datatypes.

/// Open MPI 5 rounds the distance between complex numbers down to a multiple of their size, however the type
/// is spelled.
inline bool host_may_round_strides(const Typemap& map) {
  return std::ranges::any_of(map.entries, [](const Typemap::Entry& entry) {
    return entry.element.type == Basic::DoubleComplex && entry.offset % entry.element.size != 0;
  });
}

/// Open MPI refuses a darray of an empty type.
inline bool host_may_refuse(const Recipe& recipe) {
  return (recipe.constructor == Constructor::Darray && layout_of(recipe.children[0]).size() == 0) ||
         std::ranges::any_of(recipe.children, host_may_refuse);
}

/// Types whose commit can kill the host: MPICH divides by zero on empty blocks.
inline bool host_may_crash(const Recipe& recipe) {
  return layout_of(recipe).size() == 0 || std::ranges::count(recipe.lengths, 0) > 0 ||
         std::ranges::any_of(recipe.children, host_may_crash);
}

/// Types that a host packs wrongly: Open MPI takes a stride of -1 byte as +1, and MPICH mishandles extents
/// that are not positive.
inline bool host_may_mispack(const Recipe& recipe) {
  const bool is_vector =
      recipe.constructor == Constructor::Vector || recipe.constructor == Constructor::Hvector;
  return host_may_crash(recipe) || (is_vector && recipe.numbers[2] == -1) ||
         (recipe.host_bounds && recipe.host_bounds->second <= 0) ||
         std::ranges::any_of(recipe.children, host_may_mispack);
}

// The external32 calls.

/// MPICH's conversion dies on some structs and darrays.
inline bool host_may_misconvert([[maybe_unused]] const Recipe& recipe) {
#ifdef MPICH_VERSION
  return recipe.constructor == Constructor::Struct || recipe.constructor == Constructor::Darray ||
         std::ranges::any_of(recipe.children, host_may_misconvert);
#else
  return false;
#endif
}

/// MPICH gives the pair types a size of 0, and aborts on MPI_WCHAR. Open MPI 4 loses bits of a long double.
inline bool host_may_misconvert_predefined(MPI_Datatype type) {
#ifdef MPICH_VERSION
  return type == MPI_2INT || type == MPI_DOUBLE_INT || type == MPI_SHORT_INT || type == MPI_WCHAR;
#else
  return type == MPI_LONG_DOUBLE;
#endif
}

/// MPICH reports no packed buffer as too short.
inline bool host_overlooks_short_buffer() { return host_io() == HostIo::Mpich; }

// Files: what a program must avoid.

/// ROMIO flattens these wrongly or dies, in memory and in views: a darray, a type resized to another lower
/// bound than 0 or to end before its data, a subarray of a type that does not begin at 0, and a resized type
/// or a subarray within an indexed type, an hvector or a struct.
inline bool host_may_misplace(const Recipe& recipe) {
  using enum Constructor;
  if (!host_has_romio()) return false;
  const auto has_set_bounds = [](const Recipe& child) {
    return child.constructor == Resized || child.constructor == Subarray;
  };
  const auto ends_early = [&] {
    return std::ranges::any_of(typemap_of(recipe).offsets(),
                               [&](int64_t offset) { return offset >= recipe.numbers[1]; });
  };
  const bool is_listed = recipe.constructor == Hvector || recipe.constructor == Indexed ||
                         recipe.constructor == Hindexed || recipe.constructor == Struct;
  return recipe.constructor == Darray ||
         (recipe.constructor == Resized && (recipe.numbers[0] != 0 || ends_early())) ||
         (recipe.constructor == Subarray && typemap_of(recipe.children[0]).lower != 0) ||
         (is_listed && std::ranges::any_of(recipe.children, has_set_bounds)) ||
         std::ranges::any_of(recipe.children, host_may_misplace);
}

/// Whether ranks may move each other's data. OMPIO lets up to two act alone.
inline bool host_exchanges(const FileAccess& access) {
  return access.is_collective() && access.ranks > (host_has_romio() ? 1 : 2);
}

/// Accesses in which the host corrupts data, hangs or crashes.
inline bool host_breaks_on(const FileAccess& access) {
  using enum DataCall::Form;
  const bool reads_past_end = !access.writes && access.passes_end;
  // A long shrinks to 4 bytes. ROMIO still stores 8, half of them uninitialised; OMPIO reports half the
  // count.
  if (access.is_external32 && access.has_longs) return true;
  // OMPIO retries an asynchronous read for ever.
  if (!host_has_romio() && reads_past_end && (access.has_request() || access.form == Split)) return true;
  // Its exchange takes dense data to begin where its buffer does.
  if (!host_has_romio() && host_exchanges(access) && access.memory_is_displaced) return true;
  // Its exchange gives zeros for bytes that two ranks read, and drops writes to a file that it cannot read.
  if (!host_has_romio())
    return host_exchanges(access) && (access.writes ? access.is_sequential : access.overlaps_other_rank);
  // Open MPI's ROMIO crashes.
  if (host_io() == HostIo::OpenMpiRomio && access.form == NonblockingCollective) return true;
  // ROMIO converts nothing in MPI_File_read_ordered and in independent nonblocking calls. In collective ones
  // it frees the converted copy too early. It overruns that copy where the buffer has gaps.
  const bool is_read_ordered =
      !access.writes && access.form == Collective && access.place == DataCall::Place::Shared;
  return access.is_external32 && (is_read_ordered || access.has_request() || access.memory_has_gaps);
}

/// OMPIO preallocates by copying data through the view and the individual pointer, over other data.
inline bool host_breaks_on_preallocation(int64_t file_size, int64_t size) {
  return !host_has_romio() && file_size > 0 && file_size <= size;
}

/// OMPIO's exchange leaves requests behind, and MPI_File_sync then fails.
inline bool host_may_refuse_sync(int ranks) { return !host_has_romio() && ranks > 2; }

/// Whether MPI_SEEK_END goes astray. ROMIO finds a negative end before a dense view. OMPIO counts right only
/// in the plainest views, and for the shared pointer it ignores the displacement too.
inline bool host_misses_end(const ViewFacts& view, int64_t file_size, bool is_shared) {
  const int64_t beyond = file_size - view.displacement;
  if (host_has_romio()) return !view.has_gaps && beyond < 0;
  return beyond < 0 || beyond % view.etype_size != 0 ||
         (is_shared ? view.has_gaps || view.displacement != 0 : !view.is_one_predefined_type);
}

/// OMPIO takes MPI_DISPLACEMENT_CURRENT as if the old view were the whole file.
inline bool host_misses_current_displacement(const ViewFacts& old) {
  return !host_has_romio() && (old.has_gaps || old.displacement != 0);
}

// Files: what a program must put right.

/// ROMIO's sieving and both exchanges leave stale memory in the gaps that they add to a file.
inline bool host_soils_new_holes(const FileAccess& access) {
  return access.writes && access.passes_end &&
         (host_exchanges(access) || (host_has_romio() && access.view_has_gaps));
}

/// A read past the end may report the count that was asked for, and change the memory that it did not fill.
inline bool host_invents_data(const FileAccess& access) {
  if (access.writes || !access.passes_end) return false;
  if (host_exchanges(access) || access.form == DataCall::Form::NonblockingCollective) return true;
  if (!host_has_romio()) return access.is_collective() && access.place == DataCall::Place::Individual;
  return access.view_has_gaps || access.memory_has_gaps ||
         (access.has_request() && (access.is_atomic || host_io() == HostIo::OpenMpiRomio));
}

/// A short read of external32 converts the whole buffer, whatever the count that it reports.
inline bool host_soils_unread_memory(const FileAccess& access) {
  return host_invents_data(access) || (access.is_external32 && !access.writes);
}

/// Where ROMIO exchanges the data of a dense read that passes the end, it moves the pointer by its false
/// count.
inline bool host_overshoots_end(const FileAccess& access) {
  return host_has_romio() && host_exchanges(access) && !access.memory_has_gaps && !access.view_has_gaps;
}

/// Open MPI's ROMIO ends an empty split access with the status of an earlier one.
inline bool host_repeats_status(const FileAccess& access) {
  return host_io() == HostIo::OpenMpiRomio && access.form == DataCall::Form::Split && access.is_empty;
}

/// MPICH takes no reference to the error handler that a file inherits, but releases one.
inline bool host_overreleases_inherited_handler() { return host_io() == HostIo::Mpich; }

/// MPICH 5 returns success from a failed call once the program's handler has run.
inline bool host_swallows_handled_errors() { return host_io() == HostIo::Mpich && MPI_VERSION >= 5; }

/// Open MPI 5 hangs in a converting read that meets the end of the file.
inline bool host_may_hang_in_external32() {
#ifdef OPEN_MPI
  return OMPI_MAJOR_VERSION >= 5 && host_io() == HostIo::Ompio;
#else
  return false;
#endif
}

// Files: mistakes.

/// When MPICH 5 cannot create a file, the class that ranks other than the first get is a matter of chance.
inline bool host_garbles_creation_errors(int ranks) {
  return host_io() == HostIo::Mpich && MPI_VERSION >= 5 && ranks > 1;
}

/// ROMIO gives no byte offset in a sequential file, and yet reports success.
inline bool host_overlooks_sequential_offset() { return host_has_romio(); }

/// The host does not report the mistake: some rank goes on as if all were well, hangs or crashes.
inline bool host_overlooks(Mistake mistake, const DataCall& call, int ranks) {
  using enum Mistake;
  const bool is_shared = call.place == DataCall::Place::Shared;
  const bool exchanges = host_exchanges({call, ranks});
  switch (mistake) {
    case WrongAccessMode:
      if (host_io() == HostIo::Mpich && is_shared && call.has_request()) return true;
      return host_has_romio() ? !call.writes && is_shared && call.form != DataCall::Form::Blocking
                              : exchanges && (is_shared || call.form == DataCall::Form::Collective);
    case PointerOfSequentialFile: return !host_has_romio() && exchanges && call.writes;
    case PreallocateReadOnly: return host_has_romio() && ranks > 1;
    case SyncReadOnly: return host_may_refuse_sync(ranks);
    case BadWhence: return host_io() == HostIo::Mpich && is_shared && ranks > 1;
    case SeekBeforeStart: return is_shared && ranks > 1;
    case NegativeByteOffset: return host_has_romio();
    case NegativeFiletype: return host_io() == HostIo::OpenMpiRomio;
    case SizesDiffer:
    case NegativeOffset:
    case PartOfEtype:
    case NegativePreallocation:
    case NegativeDisplacement:
    case DisplaceSequential:
    case EndWithoutBegin: return !host_has_romio();
    default: return false;
  }
}

/// The host reports the mistake, but has already moved a pointer or changed the view.
inline bool host_half_applies(Mistake mistake, const DataCall& call) {
  using enum Mistake;
  switch (mistake) {
    case WrongAccessMode:
      return call.place == DataCall::Place::Shared ||
             (host_has_romio() && call.writes && call.form == DataCall::Form::Split);
    case SeekBeforeStart: return !host_has_romio() && call.place == DataCall::Place::Shared;
    case PreallocateReadOnly:
    case FiletypeOfPartEtypes: return !host_has_romio();
    case DescendingFiletype:
    case OverlappingFiletype: return host_io() == HostIo::Mpich;
    case NegativeFiletype: return true;
    default: return false;
  }
}

}  // namespace typeflat::test
