// MPI's handle conversions, which may be macros, as functions that Fortran can call.
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

MPI_Comm typeflat_comm_f2c(MPI_Fint handle) { return MPI_Comm_f2c(handle); }
MPI_Datatype typeflat_type_f2c(MPI_Fint handle) { return MPI_Type_f2c(handle); }
MPI_Info typeflat_info_f2c(MPI_Fint handle) { return MPI_Info_f2c(handle); }
MPI_Op typeflat_op_f2c(MPI_Fint handle) { return MPI_Op_f2c(handle); }
MPI_File typeflat_file_f2c(MPI_Fint handle) { return MPI_File_f2c(handle); }
MPI_Fint typeflat_type_c2f(MPI_Datatype handle) { return MPI_Type_c2f(handle); }
int typeflat_order_fortran(void) { return MPI_ORDER_FORTRAN; }

// Fortran's MPI_BOTTOM is a variable, which each MPI names in its own way. Those that are absent are null.
extern char open_mpi_bottom __asm__("mpi_fortran_bottom_") __attribute__((weak));
extern char mpich_bottom __asm__("mpipriv1_") __attribute__((weak));
extern char mpich_f08_bottom __asm__("MPIR_F08_MPI_BOTTOM") __attribute__((weak));

void* typeflat_buffer_f2c(void* buffer) {
  return buffer == &open_mpi_bottom || buffer == &mpich_bottom || buffer == &mpich_f08_bottom ? NULL : buffer;
}

// The module keeps a C status in an array of this many words.
_Static_assert(sizeof(MPI_Status) <= 8 * sizeof(int64_t), "MPI_Status is too large");

void typeflat_status_f2c(const MPI_Fint* from, MPI_Status* to) { MPI_Status_f2c(from, to); }

int64_t typeflat_status_bytes(const MPI_Status* status) {
  MPI_Count bytes = 0;
  MPI_Get_elements_x(status, MPI_BYTE, &bytes);
  return bytes;
}
