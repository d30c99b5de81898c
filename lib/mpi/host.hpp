#pragma once

#include <mpi.h>

#include <string_view>

#include "check.hpp"
#include "typeflat/datatype.hpp"

namespace typeflat::detail {

/// Throws an Error with the class and text of the host's error `code`, after `what`.
[[noreturn]] void fail_as_host(int code, std::string_view what);

inline void check(int code, std::string_view call) {
  if (code != MPI_SUCCESS) fail_as_host(code, call);
}

#ifdef MPICH_VERSION
inline constexpr bool host_is_mpich = true;
#else
inline constexpr bool host_is_mpich = false;
#endif

/// This rank alone, without the program's attributes or error handler.
MPI_Comm private_self();

/// These throw on a null or zero-initialised handle, on which the host would abort. None communicates.
void require_datatype(const char* name, MPI_Datatype type);
void require_communicator(MPI_Comm comm);
void require_file(MPI_File file);
/// `MPI_INFO_NULL` is valid.
void require_info(MPI_Info info);

/// Throws unless the host would accept `type` in a transfer.
void require_committed(const char* name, MPI_Datatype type);

inline bool is_external32(const char* representation) {
  return representation != nullptr && std::string_view(representation) == "external32";
}

/// Has `MPI_Finalize` call `action`, while MPI still works.
void at_finalize(void (*action)());

/// Whether the program runs under `MPI_THREAD_MULTIPLE`.
bool has_concurrent_threads();

bool is_finalized();
/// Throws unless MPI is initialised and not yet finalised.
void require_mpi();

/// Makes `status`, unless it is `MPI_STATUS_IGNORE`, count `bytes` of any type.
void set_bytes(MPI_Status* status, int64_t bytes);

std::string name_of(MPI_Datatype type);

/// Takes over a type that the host handed out, unless it is a predefined one, which must not be freed.
Datatype adopt(MPI_Datatype type);

/// The arguments of a type's constructor, as `MPI_Type_get_envelope` counts them.
struct Envelope {
  int64_t integers = 0;
  int64_t addresses = 0;
  int64_t large_counts = 0;
  int64_t types = 0;
  int combiner = MPI_COMBINER_NAMED;

  explicit Envelope(MPI_Datatype type);
  [[nodiscard]] bool is_predefined() const;
};

}  // namespace typeflat::detail
