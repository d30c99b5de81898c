! Heat spreads over a periodic plate, with a halo exchange, and checkpoints behind the computation.
! Any error ends the job with its cause.
program solver
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use typeflat
  implicit none
  integer, parameter :: plate(2) = [96, 64], grid(2) = 0, ghosts(2) = 1, periods(2) = 1, checkpoints = 5
  type(MPI_Datatype) :: in_file, interior
  type(typeflat_exchange) :: halo
  type(typeflat_file) :: file
  real(real64), allocatable, target, asynchronous :: heat(:, :)
  real(real64), allocatable :: saved(:)
  integer :: starts(2), n(2), checkpoint, step

  call MPI_Init()
  call typeflat_decompose(MPI_COMM_WORLD, 2, plate, grid, ghosts, MPI_REAL8, starts, n, in_file, interior)
  call typeflat_exchange_create_halo(MPI_COMM_WORLD, 2, plate, grid, ghosts, periods, MPI_REAL8, halo)
  call typeflat_file_open(MPI_COMM_WORLD, 'solver.dat', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
      MPI_INFO_NULL, file)
  allocate (heat(0:n(1) + 1, 0:n(2) + 1), source=0.0_real64)
  allocate (saved(checkpoints*product(plate)))
  if (all(starts == 0)) heat(1, 1) = 1

  do checkpoint = 0, checkpoints - 1
    do step = 1, 10
      call typeflat_exchange_run(halo, heat, heat)
      heat(1:n(1), 1:n(2)) = (heat(:n(1) - 1, 1:n(2)) + heat(2:, 1:n(2)) + heat(1:n(1), :n(2) - 1) + heat(1:n(1), 2:))/4
    end do
    call typeflat_file_write_behind(file, 8*checkpoint*product(plate), in_file, heat, 1, interior)
  end do

  call typeflat_file_read_all(file, saved, size(saved), MPI_REAL8)
  if (abs(sum(saved) - checkpoints) > 1e-11_real64) error stop 'heat was lost'
  call typeflat_file_close(file)
  call typeflat_exchange_free(halo)
  call MPI_Type_free(in_file)
  call MPI_Type_free(interior)
  deallocate (heat, saved)
  call MPI_Finalize()
end program
