// What the module needs of MPI, where names may be macros, as functions that Fortran can call.
#include <inttypes.h>
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "error_message.h"
#include "typeflat/typeflat.h"

#define CONVERSIONS(kind, Handle, prefix)                                                \
  Handle typeflat_fortran_##kind##_f2c(MPI_Fint handle) { return prefix##_f2c(handle); } \
  MPI_Fint typeflat_fortran_##kind##_c2f(Handle handle) { return prefix##_c2f(handle); }

CONVERSIONS(comm, MPI_Comm, MPI_Comm)
CONVERSIONS(datatype, MPI_Datatype, MPI_Type)
CONVERSIONS(info, MPI_Info, MPI_Info)
CONVERSIONS(op, MPI_Op, MPI_Op)
CONVERSIONS(fh, MPI_File, MPI_File)

int typeflat_fortran_order(void) { return MPI_ORDER_FORTRAN; }

// Fortran's MPI_BOTTOM is a variable, which each MPI names in its own way. Those that are absent are null.
extern char open_mpi_bottom __asm__("mpi_fortran_bottom_") __attribute__((weak));
extern char mpich_bottom __asm__("mpipriv1_") __attribute__((weak));
extern char mpich_f08_bottom __asm__("MPIR_F08_MPI_BOTTOM") __attribute__((weak));

void* typeflat_fortran_buffer_f2c(void* buffer) {
  return buffer == &open_mpi_bottom || buffer == &mpich_bottom || buffer == &mpich_f08_bottom ? NULL : buffer;
}

// The module keeps a C status in an array of this many words.
_Static_assert(sizeof(MPI_Status) <= 8 * sizeof(int64_t), "MPI_Status is too large");

// In Open MPI and MPICH, mpi_f08's status is laid out as the array of `use mpi` is.
const MPI_Status* typeflat_fortran_status_f2c(const MPI_Fint* from, MPI_Status* to) {
  if (from == MPI_F_STATUS_IGNORE) return MPI_STATUS_IGNORE;
#ifdef MPICH_VERSION  // Open MPI has one such variable for all bindings.
  if ((const void*)from == MPI_F08_STATUS_IGNORE) return MPI_STATUS_IGNORE;
#endif
  MPI_Status_f2c(from, to);
  return to;
}

MPI_Status* typeflat_fortran_status_if(bool is_wanted, MPI_Status* status) {
  return is_wanted ? status : MPI_STATUS_IGNORE;
}

int64_t typeflat_fortran_status_bytes(int error_class, const MPI_Status* status) {
  MPI_Count bytes = 0;
  if (error_class == MPI_SUCCESS) MPI_Get_elements_x(status, MPI_BYTE, &bytes);
  return bytes;
}

int typeflat_fortran_refuse_narrow(const char* name, int length, int64_t value) {
  char text[160];
  snprintf(text, sizeof text, "%.*s is %" PRId64 ", which needs an integer(int64)", length, name, value);
  typeflat_set_error_message(text);
  return MPI_ERR_COUNT;
}

void typeflat_fortran_abort(const char* routine, int error_class) {
  fprintf(stderr, "%s: %s\n", routine, typeflat_error_message());
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started && !has_ended) MPI_Abort(MPI_COMM_WORLD, error_class);
  exit(EXIT_FAILURE);
}
