! Heat spreads over a periodic plate, with a halo exchange and a checkpoint. Any error ends the job with its cause.
program solver
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use typeflat
  implicit none
  integer, parameter :: plate(2) = [96, 64], grid(2) = 0, ghosts(2) = 1
  type(MPI_Datatype) :: in_file, interior
  type(typeflat_halo_step) :: steps(4)
  type(typeflat_file) :: file
  real(real64), allocatable :: heat(:, :)
  real(real64) :: whole(plate(1), plate(2))
  integer :: starts(2), n(2), step_count, time, i

  call MPI_Init()
  call typeflat_decompose(MPI_COMM_WORLD, 2, plate, grid, ghosts, MPI_REAL8, starts, n, in_file, interior)
  call typeflat_halo_steps(MPI_COMM_WORLD, 2, plate, grid, ghosts, MPI_REAL8, .true., steps, step_count)
  allocate (heat(0:n(1) + 1, 0:n(2) + 1), source=0.0_real64)
  if (all(starts == 0)) heat(1, 1) = 1

  do time = 1, 50
    do i = 1, step_count
      call exchange(steps(i))
    end do
    heat(1:n(1), 1:n(2)) = (heat(:n(1) - 1, 1:n(2)) + heat(2:, 1:n(2)) + heat(1:n(1), :n(2) - 1) + heat(1:n(1), 2:))/4
  end do

  call typeflat_file_open(MPI_COMM_WORLD, 'solver.dat', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
      MPI_INFO_NULL, file)
  call typeflat_file_set_view(file, 0, MPI_REAL8, in_file, 'native', MPI_INFO_NULL)
  call typeflat_file_write_all(file, heat, 1, interior)

  call typeflat_file_set_view(file, 0, MPI_REAL8, MPI_REAL8, 'native', MPI_INFO_NULL)
  call typeflat_file_read_all(file, whole, size(whole), MPI_REAL8)
  call typeflat_file_close(file)
  if (abs(sum(whole) - 1) > 1e-12_real64) error stop 'heat was lost'

  do i = 1, step_count
    call typeflat_layout_free(steps(i)%edge)
    call typeflat_layout_free(steps(i)%halo)
  end do
  call MPI_Type_free(in_file)
  call MPI_Type_free(interior)
  deallocate (heat)
  call MPI_Finalize()

contains

  subroutine exchange(step)
    type(typeflat_halo_step), intent(in) :: step
    character :: message(step%bytes)
    integer :: packed, unpacked
    packed = 0
    unpacked = 0
    call typeflat_pack(heat, 1, step%edge, message, step%bytes, packed)
    call MPI_Sendrecv_replace(message, step%bytes, MPI_BYTE, step%to, 0, step%from, 0, MPI_COMM_WORLD, &
        MPI_STATUS_IGNORE)
    call typeflat_unpack(message, step%bytes, unpacked, heat, 1, step%halo)
  end subroutine
end program
