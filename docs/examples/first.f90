! Each rank writes 1000 doubles, in turn with the others.
program first
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi
  use typeflat
  implicit none
  type(typeflat_file) :: file
  real(real64) :: values(1000)
  integer(int64) :: bytes
  integer :: rank, ranks, in_turn, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  values = rank
  call MPI_Type_create_resized(MPI_REAL8, 0_MPI_ADDRESS_KIND, 8_MPI_ADDRESS_KIND*ranks, in_turn, ierror)

  call typeflat_file_open(MPI_COMM_WORLD, 'first.dat', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, ierror)
  call check()
  call typeflat_file_set_view(file, 8_int64*rank, MPI_REAL8, in_turn, 'native', MPI_INFO_NULL, ierror)
  call check()
  call typeflat_file_write_all(file, values, 1000_int64, MPI_REAL8, bytes, ierror)
  call check()
  call typeflat_file_close(file, ierror)
  call check()

  call MPI_Type_free(in_turn, ierror)
  call MPI_Finalize(ierror)

contains

  subroutine check()
    if (ierror == MPI_SUCCESS) return
    print *, typeflat_error_message()
    call MPI_Abort(MPI_COMM_WORLD, 1, ierror)
  end subroutine
end program
