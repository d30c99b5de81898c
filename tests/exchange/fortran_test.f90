! Exchanges from Fortran, on two ranks.
program fortran_test
  use mpi_f08
  use typeflat
  implicit none
  type(typeflat_exchange) :: plan
  integer, target, asynchronous :: source(3), sums(3), cells(0:3), whole(3, 2)
  integer :: rank, other, code
  logical :: is_done

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  other = 1 - rank
  source = [1, 2, 3] + 10*rank

  sums = 100
  call typeflat_exchange_create(MPI_COMM_WORLD, 2, [other, other], [1, 2], [8, 0], [MPI_INTEGER, MPI_INTEGER], &
      2, [other, other], [1, 2], [0, 4], [MPI_INTEGER, MPI_INTEGER], MPI_SUM, plan)
  call typeflat_exchange_start(plan, source, sums)
  call typeflat_exchange_test(plan, is_done)
  if (.not. is_done) call typeflat_exchange_wait(plan)
  if (any(sums /= [103, 101, 102] + 10*other)) error stop 'wrong sums'
  call typeflat_exchange_run(plan, whole(1, :), sums, code)
  if (code /= MPI_ERR_BUFFER) error stop 'a section was taken'
  call typeflat_exchange_free(plan)

  cells = [-1, 2*rank, 2*rank + 1, -1]
  call typeflat_exchange_create_halo(MPI_COMM_WORLD, 1, [4], ghosts=[1], periods=[1], element=MPI_INTEGER, exchange=plan)
  call typeflat_exchange_run(plan, cells, cells)
  if (cells(0) /= 2*other + 1 .or. cells(3) /= 2*other) error stop 'wrong ghosts'
  call typeflat_exchange_free(plan)

  ! Each rank has one row of a 2 by 3 array, and gets the transpose of the whole.
  call typeflat_exchange_create_redistribution(MPI_COMM_WORLD, 2, [2, 3], [rank, 0], [1, 3], to_starts=[0, 0], &
      to_counts=[2, 3], to_axes=[1, 0], element=MPI_INTEGER, exchange=plan)
  call typeflat_exchange_run(plan, source, whole)
  if (any(whole /= reshape([1, 2, 3, 11, 12, 13], [3, 2]))) error stop 'wrong transpose'
  call typeflat_exchange_free(plan)
  call MPI_Finalize()
end program
