! Calls in the background from Fortran, on two ranks.
program background_test
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi_f08
  use typeflat
  implicit none
  type(typeflat_file) :: file
  type(typeflat_request) :: request
  type(typeflat_io_report) :: report
  integer, target, asynchronous :: own(2), found(4)
  integer(int64) :: bytes
  integer :: rank, ierror
  logical :: is_done

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call typeflat_file_open(MPI_COMM_WORLD, 'fortran_background.dat', &
      MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, file)
  own = [rank, 10 + rank]
  call typeflat_file_write_behind(file, 4*rank, MPI_INTEGER, own, 1, MPI_INTEGER, request)
  call typeflat_request_wait(request, bytes, report)
  if (bytes /= 4 .or. report%bytes /= 4) error stop 'write_behind counts wrongly'
  call typeflat_file_write_at_all_begin(file, 8 + 4*rank, own(2), 1, MPI_INTEGER)
  call typeflat_file_write_at_all_end(file)
  call typeflat_file_sync(file)

  call typeflat_file_iread_at_all(file, 0, found, 4, MPI_INTEGER, request)
  is_done = .false.
  do while (.not. is_done)
    call typeflat_request_test(request, is_done, bytes)
  end do
  if (bytes /= 16 .or. any(found /= [0, 1, 10, 11])) error stop 'the file is wrong'
  call typeflat_file_iread_at(file, 0, found(::2), 2, MPI_INTEGER, request, ierror)
  if (ierror /= MPI_ERR_BUFFER) error stop 'a section was taken'
  call typeflat_file_close(file)
  call MPI_Finalize()
end program
