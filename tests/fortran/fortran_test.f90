! The Fortran module, on two ranks.
program fortran_test
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi_f08
  use typeflat
  implicit none
  integer, parameter :: l = int64
  integer :: rank, ierror, i
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call test_copies()
  call test_files()
  call MPI_Finalize()

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition .and. ierror == MPI_SUCCESS) return
    print *, 'wrong: ', what, ': ', typeflat_error_message()
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine

  subroutine test_copies()
    type(typeflat_layout) :: element, corner
    type(typeflat_segment) :: list(4)
    integer :: array(3, 4), packed(4), small(2, 2)
    integer(l) :: position, filled
    array = reshape([(i, i=1, 12)], [3, 4])
    call typeflat_flatten(MPI_INTEGER%MPI_VAL, element, ierror)
    call typeflat_layout_subarray(2, [3_l, 4_l], [2_l, 2_l], [1_l, 2_l], element, corner, ierror)
    position = 0
    call typeflat_pack(array, 1_l, corner, packed, 16_l, position, ierror)
    call expect(all(packed == [8, 9, 11, 12]) .and. position == 16, 'pack')
    position = 0
    call typeflat_unpack_combine(packed, 16_l, position, array, 1_l, corner, MPI_SUM%MPI_VAL, ierror)
    call expect(array(2, 3) == 16 .and. array(1, 3) == 7, 'combine')
    position = 0
    call typeflat_unpack(packed, 16_l, position, array, 1_l, corner, ierror)
    call typeflat_box_copy(2, [2_l, 2_l], 4_l, array, [3_l, 4_l], [0_l, 1_l], small, [2_l, 2_l], [0_l, 0_l], ierror)
    call expect(all(small == reshape([4, 5, 7, 8], [2, 2])), 'box copy')
    call typeflat_box_fill(2, [1_l, 2_l], 4_l, -1, small, [2_l, 2_l], [1_l, 0_l], ierror)
    call expect(all(small(2, :) == -1) .and. all(small(1, :) == [4, 7]), 'box fill')
    position = 0
    call typeflat_layout_next_segments(corner, 1_l, position, 4_l, list, filled, ierror)
    call expect(filled == 2 .and. list(2)%offset == 40 .and. list(2)%length == 8, 'segments')
    position = 0
    call typeflat_pack(array, 1_l, corner, packed, 10_l, position, i)
    call expect(i == MPI_ERR_TRUNCATE, 'the error class')
    call expect(index(typeflat_error_message(), '10 bytes') > 0, 'the error message')
    call typeflat_layout_free(corner, ierror)
    call typeflat_layout_free(element, ierror)
  end subroutine

  subroutine test_files()
    type(typeflat_file) :: file
    type(typeflat_staged) :: staged
    type(MPI_Datatype) :: filetype, interior
    type(MPI_File) :: host
    type(MPI_Status) :: status
    integer, target, asynchronous :: local(0:3, 2), found(0:3, 2)
    integer :: whole(8)
    integer(l) :: starts(2), counts(2), bytes
    call typeflat_decompose(MPI_COMM_WORLD%MPI_VAL, 2, [4_l, 2_l], [2_l, 1_l], [1_l, 0_l], MPI_INTEGER%MPI_VAL, &
        starts, counts, filetype%MPI_VAL, interior%MPI_VAL, ierror)
    call expect(all(starts == [2*rank, 0]) .and. all(counts == 2), 'decompose')
    local = -1
    local(1:2, :) = reshape([1, 2, 5, 6] + 2*rank, [2, 2])
    call typeflat_file_open(MPI_COMM_WORLD%MPI_VAL, 'fortran_test.dat  ', MPI_MODE_CREATE + MPI_MODE_RDWR, &
        MPI_INFO_NULL%MPI_VAL, file, ierror)
    call typeflat_file_set_view(file, 0_l, MPI_INTEGER%MPI_VAL, filetype%MPI_VAL, 'native', &
        MPI_INFO_NULL%MPI_VAL, ierror)
    call typeflat_file_write_all(file, local, 1_l, interior%MPI_VAL, bytes, ierror)
    call expect(bytes == 16, 'write_all')
    call typeflat_file_set_view(file, 0_l, MPI_INTEGER%MPI_VAL, MPI_INTEGER%MPI_VAL, 'native', &
        MPI_INFO_NULL%MPI_VAL, ierror)
    call typeflat_file_read_at(file, 0_l, whole, 8_l, MPI_INTEGER%MPI_VAL, bytes, ierror)
    call expect(all(whole == [(i, i=1, 8)]), 'read_at')
    call typeflat_file_read_ordered(file, whole, 3_l, MPI_INTEGER%MPI_VAL, bytes, ierror)
    call expect(whole(1) == 1 + 3*rank, 'read_ordered')
    call typeflat_file_close(file, ierror)

    call MPI_File_open(MPI_COMM_WORLD, 'fortran_test.dat', MPI_MODE_RDONLY + MPI_MODE_DELETE_ON_CLOSE, &
        MPI_INFO_NULL, host)
    call typeflat_set_view(host%MPI_VAL, 0_l, MPI_INTEGER%MPI_VAL, filetype%MPI_VAL, MPI_INFO_NULL%MPI_VAL, ierror)
    found = -1
    call typeflat_stage_read(found, 1_l, interior%MPI_VAL, staged, ierror)
    call MPI_File_read_all(host, staged%data(1), staged%count, MPI_Datatype(staged%datatype), status)
    call typeflat_staged_finish(staged, transfer(status, [0]), host%MPI_VAL, 0_l, bytes, ierror)
    call expect(all(found == local) .and. bytes == 16, 'a staged read')
    call typeflat_staged_free(staged, ierror)
    call typeflat_stage(found(::2, :), 1_l, MPI_INTEGER%MPI_VAL, staged, i)
    call expect(i == MPI_ERR_BUFFER, 'staging a section')
    call MPI_File_close(host)
  end subroutine
end program
