! MPI_BOTTOM with absolute addresses, in every routine that takes a buffer. Each binding has its own MPI_BOTTOM.
program bottom_test
  use, intrinsic :: iso_fortran_env, only: int64
#ifdef USE_MPI_F08
  use mpi_f08
#define VALUE_OF(handle) handle%MPI_VAL
#define DATATYPE type(MPI_Datatype)
#else
  use mpi
#define VALUE_OF(handle) handle
#define DATATYPE integer
#endif
  use typeflat
  implicit none
  integer, parameter :: l = int64
  integer, volatile :: cells(3)
  integer(MPI_ADDRESS_KIND) :: addresses(2)
  DATATYPE :: absolute
  type(typeflat_layout) :: ends, element
  integer :: ierror

  call MPI_Init(ierror)
  call MPI_Get_address(cells(3), addresses(1), ierror)
  call MPI_Get_address(cells(1), addresses(2), ierror)
  call MPI_Type_create_hindexed(2, [1, 1], addresses, MPI_INTEGER, absolute, ierror)
  call MPI_Type_commit(absolute, ierror)
  call typeflat_flatten(VALUE_OF(absolute), ends, ierror)
  call typeflat_flatten(VALUE_OF(MPI_INTEGER), element, ierror)
  call test_copies()
  call test_staging()
  call test_files()
  call test_refusals()
  call MPI_Finalize(ierror)

contains

  ! Also resets the cells, for the next call.
  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    cells = [1, 2, 3]
    if (condition .and. ierror == MPI_SUCCESS) return
    print *, 'wrong: ', what, ': ', typeflat_error_message()
    call MPI_Abort(MPI_COMM_WORLD, 1, ierror)
  end subroutine

  subroutine test_copies()
    integer :: packed(4)
    integer(l) :: written, read
    cells = [1, 2, 3]
    written = 0
    read = 0
    call typeflat_pack(MPI_BOTTOM, 1_l, ends, packed, 16_l, written, ierror)
    call expect(all(packed(:2) == [3, 1]), 'pack')
    call typeflat_unpack([7, 8], 8_l, read, MPI_BOTTOM, 1_l, ends, ierror)
    call expect(all(cells == [8, 2, 7]), 'unpack')
    read = 0
    call typeflat_unpack_combine(packed, 16_l, read, MPI_BOTTOM, 1_l, ends, VALUE_OF(MPI_SUM), ierror)
    call expect(all(cells == [2, 2, 6]), 'unpack_combine')
    call typeflat_pack_external32(MPI_BOTTOM, 1_l, ends, packed, 16_l, written, ierror)
    call expect(all(packed(3:) == [3, 1]*2**24), 'pack_external32')
    cells = 0
    call typeflat_unpack_external32(packed, 16_l, read, MPI_BOTTOM, 1_l, ends, ierror)
    call expect(all(cells == [1, 0, 3]), 'unpack_external32')
    call typeflat_copy(MPI_BOTTOM, 1_l, ends, packed(3:), 2_l, element, ierror)
    call expect(all(packed(3:) == [3, 1]), 'copy from')
    call typeflat_copy([7, 8], 2_l, element, MPI_BOTTOM, 1_l, ends, ierror)
    call expect(all(cells == [8, 2, 7]), 'copy to')
    call typeflat_fill(MPI_BOTTOM, 1_l, ends, 9, 4_l, ierror)
    call expect(all(cells == [9, 2, 9]), 'fill')
  end subroutine

  subroutine test_staging()
    type(typeflat_staged) :: from, to
    DATATYPE :: sent, received
#ifdef USE_MPI_F08
    type(MPI_Status) :: status
#else
    integer :: status(MPI_STATUS_SIZE)
#endif
    integer(l) :: bytes
    call typeflat_stage(MPI_BOTTOM, 1_l, VALUE_OF(absolute), from, ierror)
    call expect(from%count > 0, 'stage')
    cells = 0
    call typeflat_stage_read(MPI_BOTTOM, 1_l, VALUE_OF(absolute), to, ierror)
    VALUE_OF(sent) = from%datatype
    VALUE_OF(received) = to%datatype
    call MPI_Sendrecv(from%data(1), from%count, sent, 0, 0, to%data(1), to%count, received, 0, 0, &
        MPI_COMM_SELF, status, ierror)
    call typeflat_staged_finish(to, transfer(status, [0]), VALUE_OF(MPI_FILE_NULL), 0_l, bytes, ierror)
    call expect(all(cells == [1, 0, 3]), 'a staged message')
    call typeflat_staged_free(from, ierror)
    call typeflat_staged_free(to, ierror)
  end subroutine

  subroutine test_files()
    type(typeflat_file) :: file
    integer :: stored(10), datatype, i
    integer(l) :: bytes
    datatype = VALUE_OF(absolute)
    call typeflat_file_open(VALUE_OF(MPI_COMM_SELF), PATH, &
        MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, VALUE_OF(MPI_INFO_NULL), file, ierror)
    call typeflat_file_write_ordered(file, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call typeflat_file_seek(file, 8_l, MPI_SEEK_SET, ierror)
    call typeflat_file_write(file, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call typeflat_file_write_all(file, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call typeflat_file_write_at(file, 24_l, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call typeflat_file_write_at_all(file, 32_l, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call typeflat_file_read_at(file, 0_l, stored, 10_l, VALUE_OF(MPI_INTEGER), bytes, ierror)
    call expect(all(stored == [(3, 1, i=1, 5)]), 'the writes')

    call typeflat_file_write_at(file, 0_l, [(10 + i, i=0, 9)], 10_l, VALUE_OF(MPI_INTEGER), bytes, ierror)
    call typeflat_file_seek(file, 0_l, MPI_SEEK_SET, ierror)
    call typeflat_file_read(file, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call expect(all(cells == [11, 2, 10]), 'read')
    call typeflat_file_read_all(file, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call expect(all(cells == [13, 2, 12]), 'read_all')
    call typeflat_file_read_at(file, 16_l, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call expect(all(cells == [15, 2, 14]), 'read_at')
    call typeflat_file_read_at_all(file, 24_l, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call expect(all(cells == [17, 2, 16]), 'read_at_all')
    call typeflat_file_read_ordered(file, MPI_BOTTOM, 1_l, datatype, bytes, ierror)
    call expect(all(cells == [13, 2, 12]), 'read_ordered')
    call typeflat_file_close(file, ierror)
  end subroutine

  ! Without addresses, MPI_BOTTOM is no buffer.
  subroutine test_refusals()
    integer :: code, packed(2)
    integer(l) :: position
    position = 0
    call typeflat_pack(MPI_BOTTOM, 1_l, element, packed, 8_l, position, code)
    call expect(code == MPI_ERR_BUFFER, 'a type without addresses')
    call typeflat_pack(packed, 1_l, element, MPI_BOTTOM, 8_l, position, code)
    call expect(code /= MPI_SUCCESS, 'the packed buffer')
    call typeflat_box_fill(1, [1_l], 4_l, 9, MPI_BOTTOM, [1_l], [0_l], code)
    call expect(code /= MPI_SUCCESS, 'box_fill')
    call typeflat_box_copy(1, [1_l], 4_l, MPI_BOTTOM, [1_l], [0_l], packed, [1_l], [0_l], code)
    call expect(code /= MPI_SUCCESS, 'box_copy')
  end subroutine
end program
