! Writes through one of MPI's Fortran bindings, under a view set in Fortran and then, without blocking, under one set in C.
program fortran_client
#if BINDING == 3
  use mpi_f08
#define HANDLE(kind) type(kind)
#define AS_INTEGER(handle) handle%MPI_VAL
#else
#if BINDING == 2
  use mpi
#endif
#define HANDLE(kind) integer
#define AS_INTEGER(handle) handle
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  interface
    subroutine set_view_in_c(file, rank) bind(c)
      use, intrinsic :: iso_c_binding, only: c_int
      integer(c_int), value :: file, rank
    end subroutine
  end interface
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Datatype) :: in_turn
  HANDLE(MPI_Request) :: requests(2)
  integer :: rank, ierror, i, found(400)
  integer, volatile :: values(100)
  logical :: is_done

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Type_create_resized(MPI_INTEGER, 0_MPI_ADDRESS_KIND, 8_MPI_ADDRESS_KIND, in_turn, ierror)
  call MPI_Type_commit(in_turn, ierror)
  call MPI_File_open(MPI_COMM_WORLD, 'output', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, ierror)
  call MPI_File_set_view(file, 4_MPI_OFFSET_KIND*rank, MPI_INTEGER, in_turn, 'native', MPI_INFO_NULL, ierror)
  values = [(2*i + rank, i=0, 99)]
  call MPI_File_write_all(file, values, 100, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
  call set_view_in_c(AS_INTEGER(file), rank)
  values = values + 200
  call MPI_File_iwrite_all(file, values, 50, MPI_INTEGER, requests(1), ierror)
  call MPI_Ibarrier(MPI_COMM_WORLD, requests(2), ierror)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
  values = values + 100
  call MPI_File_iwrite_all(file, values, 50, MPI_INTEGER, requests(1), ierror)
  is_done = .false.
  do while (.not. is_done)
    call MPI_Test(requests(1), is_done, MPI_STATUS_IGNORE, ierror)
  end do
  call MPI_File_sync(file, ierror)
  call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, MPI_INTEGER, MPI_INTEGER, 'native', MPI_INFO_NULL, ierror)
  call MPI_File_read_all(file, found, 400, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
  if (any(found /= [(i, i=0, 399)])) call MPI_Abort(MPI_COMM_WORLD, 1, ierror)
  call MPI_File_close(file, ierror)
  call MPI_Finalize(ierror)
end program
