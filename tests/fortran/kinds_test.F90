! Each kind of argument, on two ranks, with default integers and the handles of either binding.
! With an argument, it makes a bad call without ierror instead.
program kinds_test
  use, intrinsic :: iso_fortran_env, only: int8, int64
#ifdef USE_MPI_F08
  use mpi_f08
#define HANDLE(name) type(name)
#define STATUS type(MPI_Status) :: status
#define STAGED_TYPE datatype_f08
#else
  use mpi
#define HANDLE(name) integer
#define STATUS integer :: status(MPI_STATUS_SIZE)
#define STAGED_TYPE datatype
#endif
  use typeflat
  implicit none
  integer :: rank, code, i
  integer, parameter :: counting(12) = [(i, i=0, 11)]
  type(typeflat_layout) :: element, made

  call MPI_Init(code)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  call typeflat_flatten(MPI_INTEGER, element)
  if (command_argument_count() > 0) then
    call typeflat_layout_contiguous(-1, element, made)
    error stop 'the program went on'
  end if
  call test_builders()
  call test_queries()
  call test_halos()
  call test_held_buffers()
  call test_files()
  call test_view_check()
  call typeflat_layout_free(element)
  call MPI_Finalize(code)

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    print *, 'wrong: ', what, ': ', typeflat_error_message()
    call MPI_Abort(MPI_COMM_WORLD, 1, code)
  end subroutine

  subroutine expect_error(error_class, cause)
    integer, intent(in) :: error_class
    character(*), intent(in) :: cause
    character(:), allocatable :: message
    message = typeflat_error_message()
    call expect(code == error_class .and. index(message, cause) > 0, cause)
  end subroutine

  ! Also frees `made`.
  subroutine expect_selected(values, what)
    integer, intent(in) :: values(:)
    character(*), intent(in) :: what
    integer :: packed(12), position
    position = 0
    call typeflat_pack(counting, 1, made, packed, 48, position)
    call expect(position == 4*size(values) .and. all(packed(:size(values)) == values), what)
    call typeflat_layout_free(made)
  end subroutine

  subroutine test_builders()
    type(typeflat_layout) :: whole
    integer(int8) :: stored(200)
    integer :: length, list(12)
    list = 11 - counting
    call typeflat_layout_vector(2, 2, 3, element, made)
    call expect_selected([0, 1, 3, 4], 'vector')
    call typeflat_layout_hvector(2, 1, 20_MPI_ADDRESS_KIND, element, made)
    call expect_selected([0, 5], 'hvector')
    call typeflat_layout_indexed(2, [1, 2], counting(8:3:-5), element, made)
    call expect_selected([7, 2, 3], 'indexed')
    call typeflat_layout_hindexed(2_int64, [1_int64, 2_int64], [8, 16], element, made)
    call expect_selected([2, 4, 5], 'hindexed')
    call typeflat_layout_indexed_block(2, 2, [9_int64, 1_int64], element, made)
    call expect_selected([9, 10, 1, 2], 'indexed_block')
    call typeflat_layout_indexed_block(10, 1, list(2), element, made)
    call expect_selected(list(2:11), 'a long list, from an element')
    call typeflat_layout_hindexed_block(2, 1, [36, 4], element, made)
    call expect_selected([9, 1], 'hindexed_block')
    call typeflat_layout_struct(2, [2, 1], [12, 4], [element, element], made)
    call expect_selected([3, 4, 1], 'struct')
    call typeflat_layout_darray(1, 2, [3, 4], [MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC], &
        [MPI_DISTRIBUTE_DFLT_DARG, MPI_DISTRIBUTE_DFLT_DARG], [1, 2], element, made)
    call expect_selected([3, 4, 5, 9, 10, 11], 'darray')
    call typeflat_layout_hyperslab(2, [3, 4], [1, 0], strides=[1, 2], counts=[1, 2], element=element, layout=made)
    call expect_selected([1, 7], 'hyperslab')
    call typeflat_layout_points(2, [3, 4], 2, reshape([2, 3, 1, 0], [2, 2]), element, made)
    call expect_selected([11, 1], 'points')

    call typeflat_layout_vector(4, 1, 3, element, whole)
    call typeflat_layout_slice(whole, 4, 12, made)
    call expect_selected([3, 6], 'slice')
    call typeflat_layout_clip(whole, 20, 48, made)
    call expect_selected([6, 9], 'clip')
    call typeflat_layout_serialize(whole, capacity=0, size=length)
    call typeflat_layout_serialize(whole, stored, length, i)
    call typeflat_layout_deserialize(stored, length, made)
    call expect_selected([0, 3, 6, 9], 'deserialize')
    call typeflat_layout_free(whole)
    call typeflat_layout_indexed(-1, [1], [1], element, made, code)
    call expect_error(MPI_ERR_COUNT, 'negative')
  end subroutine

  subroutine test_queries()
    character(:), allocatable :: text
    integer(int64) :: wide
    integer :: narrow
    logical :: is_contiguous, is_monotonic
    call typeflat_layout_vector(2**30, 1, 2, element, made)
    call typeflat_layout_size(made, wide)
    call expect(wide == 2_int64**32, 'a large size')
    call typeflat_layout_size(made, narrow, code)
    call expect_error(MPI_ERR_COUNT, 'bytes is 4294967296')
    call typeflat_layout_offset_at(made, 8, narrow)
    call expect(narrow == 16, 'offset_at')
    call typeflat_layout_is_contiguous(made, 1, is_contiguous)
    call typeflat_layout_is_monotonic(made, 1, is_monotonic)
    call expect(is_monotonic .and. .not. is_contiguous, 'the flags')
    call typeflat_layout_describe(made, text)
    call expect(index(text, '1073741824') > 0, 'describe')
    call typeflat_layout_free(made)
  end subroutine

  subroutine test_halos()
    type(typeflat_halo_step) :: steps(2)
    integer :: cells(0:3), message, filled, position
    cells = [-1, 2*rank, 2*rank + 1, -1]
    call typeflat_halo_steps(MPI_COMM_WORLD, 1, [4], [0], [1], MPI_INTEGER, .true., steps, filled)
    do i = 1, filled
      position = 0
      call typeflat_pack(cells, 1, steps(i)%edge, message, steps(i)%bytes, position)
      call MPI_Sendrecv_replace(message, 1, MPI_INTEGER, steps(i)%to, 0, steps(i)%from, 0, MPI_COMM_WORLD, &
          MPI_STATUS_IGNORE, code)
      position = 0
      call typeflat_unpack(message, steps(i)%bytes, position, cells, 1, steps(i)%halo)
      call typeflat_layout_free(steps(i)%edge)
      call typeflat_layout_free(steps(i)%halo)
    end do
    call expect(all(cells == modulo([-1, 0, 1, 2] + 2*rank, 4)), 'halo_steps')
  end subroutine

  ! The array is assumed-shape, which a compiler would copy for a contiguous dummy.
  subroutine receive_later(cells)
    integer, target, asynchronous :: cells(:)
    type(typeflat_staged) :: staged
    STATUS
    call typeflat_stage_read(cells, 2, MPI_INTEGER, staged, code)
    if (code /= MPI_SUCCESS) return
    call MPI_Sendrecv([7, 8], 2, MPI_INTEGER, 0, 0, staged%data(1), staged%count, staged%STAGED_TYPE, 0, 0, &
        MPI_COMM_SELF, status, code)
    call typeflat_staged_finish(staged, MPI_STATUS_IGNORE, MPI_FILE_NULL, 0, ierror=code)
    call expect_error(MPI_ERR_ARG, 'status')
    call typeflat_staged_finish(staged, status, MPI_FILE_NULL, 0)
    call typeflat_staged_free(staged)
  end subroutine

  subroutine test_held_buffers()
    integer, target, asynchronous :: cells(4)
    cells = 0
    call receive_later(cells(2:3))
    call expect(all(cells == [0, 7, 8, 0]), 'a contiguous section')
    call receive_later(cells(::2))
    call expect_error(MPI_ERR_BUFFER, 'buffer is not contiguous')
  end subroutine

  subroutine test_files()
    type(typeflat_file) :: file
    type(typeflat_layout) :: in_turn, etype, filetype
    type(typeflat_io_report) :: report
    HANDLE(MPI_Info) :: info
    HANDLE(MPI_Datatype) :: in_file, interior
    character(:), allocatable :: representation
    character(20) :: hint
    logical :: has_hint
    integer, target, asynchronous :: heat(2), salt(2)
    integer :: whole(8), displacement, starts(1), counts(1)
    integer(int64) :: bytes

    call MPI_Info_create(info, code)
    call MPI_Info_set(info, 'typeflat_exchange', 'enable', code)
    call typeflat_file_open(MPI_COMM_WORLD, PATH, MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
        MPI_INFO_NULL, file)
    call typeflat_file_set_info(file, info)
    call MPI_Info_free(info, code)
    call typeflat_file_get_info(file, info)
    call MPI_Info_get(info, 'typeflat_exchange', len(hint), hint, has_hint, code)
    call expect(has_hint .and. hint == 'enable', 'hints')
    call MPI_Info_free(info, code)

    call typeflat_layout_indexed_block(2, 1, [2 + rank, rank], element, made)
    heat = [2, 0] + rank
    salt = heat + 4
    call typeflat_file_write_pieces_all(file, 2, &
        [typeflat_piece(heat, 2, element, made, 0), typeflat_piece(salt, 2, element, made, 16_int64)], bytes)
    call typeflat_file_last_report(file, report)
    call expect(bytes == 16 .and. report%bytes == 16 .and. report%path == TYPEFLAT_PATH_TWO_PHASE, 'the report')
    call expect(report%exchange_seconds > 0 .and. report%exchange_seconds < 300, 'its seconds')
    call typeflat_file_read_at_all(file, 0_MPI_OFFSET_KIND, whole, 8, MPI_INTEGER)
    call expect(all(whole == counting(:8)), 'written pieces')
    call typeflat_file_read_pieces_all(file, 1, [typeflat_piece(heat, 2, element, made, 16)])
    call expect(all(heat == salt), 'read pieces')
    call typeflat_file_read_request_all(file, 0, made, heat, 2, element)
    call expect(all(heat == salt - 4), 'a request')
    call typeflat_layout_free(made)

    call typeflat_layout_resized(element, 0, 8, in_turn)
    call typeflat_file_set_view(file, 4*rank, MPI_INTEGER, in_turn, 'native', MPI_INFO_NULL)
    whole = -1
    call typeflat_file_read_all(file, whole, 2, in_turn, bytes)
    call expect(bytes == 8 .and. all(whole(:3) == [rank, -1, rank + 2]), 'Layouts as types')
    call typeflat_file_get_view(file, displacement, etype, filetype, representation)
    call typeflat_file_get_type_extent(file, filetype, i)
    call expect(displacement == 4*rank .and. i == 8 .and. representation == 'native', 'get_view')
    call typeflat_file_write_all(file, whole, -rank, MPI_INTEGER, bytes, code)
    call expect(code == MPI_ERR_COUNT .and. bytes == 0, 'a failure on one rank')
    call typeflat_file_close(file)
    call typeflat_layout_free(etype)
    call typeflat_layout_free(filetype)
    call typeflat_layout_free(in_turn)

    call typeflat_decompose(MPI_COMM_WORLD, 1, [5], element=MPI_INTEGER, starts=starts, counts=counts, &
        filetype=in_file, memory_type=interior)
    call MPI_Type_size(in_file, i, code)
    call expect(starts(1) == 3*rank .and. counts(1) == 3 - rank .and. i == 4*counts(1), 'decompose')
    call MPI_Type_free(in_file, code)
    call MPI_Type_free(interior, code)
  end subroutine

  subroutine test_view_check()
    character(:), allocatable :: summary, svg
    integer(int64) :: overlap, holes
    call typeflat_check_views(MPI_COMM_WORLD, 4*rank, MPI_INTEGER, 2, overlap, holes, summary, svg)
    call expect(overlap == 4 .and. holes == 0, 'the figures')
    call expect(index(summary, 'overlap') > 0 .and. index(svg, '</svg>') > 0, 'the texts')
    call typeflat_check_views(MPI_COMM_WORLD, 12*rank, element, 1, hole_bytes=holes)
    call expect(holes == 8, 'a Layout')
    call typeflat_check_view_list(2, [0, 2], [element, element], [1, 1], overlap)
    call expect(overlap == 2, 'a list of views')
  end subroutine
end program
