! The Fortran module's calls, for the benchmarks in C++ to time. fortran_calls.hpp describes them.
module fortran_calls
  use, intrinsic :: iso_c_binding
  use typeflat
  implicit none

  enum, bind(c)
    enumerator :: close_file, seek, get_size, set_size, sync
  end enum
  enum, bind(c)
    enumerator :: form_at, form_at_all, form_ordered
  end enum
  enum, bind(c)
    enumerator :: do_pack, do_unpack, pack_external, unpack_external, combine, copy, fill, stage, box_copy, &
        box_fill, list, flatten, to_datatype, from_segments, subarray, hyperslab
  end enum

  type, bind(c) :: operands
    type(c_ptr) :: memory, other, packed, segments, layout, element
    integer(c_int64_t) :: count, bytes, segment_count, sizes(3), counts(3), starts(3), result
    integer(c_int) :: datatype, op
  end type

  enum, bind(c)
    enumerator :: pieces_by_id, layout_as_type, started, split, behind, exchanged
  end enum

  type, bind(c) :: fields
    type(typeflat_file) :: file
    type(typeflat_layout) :: element, field
    type(typeflat_exchange) :: swap
    type(c_ptr) :: memory, parked, ids
    integer(c_int) :: count, field_bytes, start
  end type

  interface
    subroutine free_fortran_type(datatype) bind(c)
      import c_int
      integer(c_int), value :: datatype
    end subroutine
  end interface

contains

  integer(c_int) function fortran_repeat(operation, calls, o) result(ierror) bind(c)
    integer(c_int8_t), value :: operation
    integer(c_int64_t), value :: calls
    type(operands), intent(inout) :: o
    integer(c_int64_t), parameter :: ones(3) = 1, word = 8
    integer(c_int8_t), pointer, contiguous :: memory(:), other(:), packed(:)
    type(typeflat_segment), pointer, contiguous :: segments(:)
    type(typeflat_layout) :: layout, element, made
    type(typeflat_staged) :: staged
    integer(c_int64_t) :: i, position
    integer :: datatype
    call c_f_pointer(o%memory, memory, [1])
    call c_f_pointer(o%other, other, [1])
    call c_f_pointer(o%packed, packed, [1])
    call c_f_pointer(o%segments, segments, [o%segment_count])
    layout%handle = o%layout
    element%handle = o%element
    ierror = 0
    do i = 1, calls
      position = 0
      select case (int(operation))
      case (do_pack)
        call typeflat_pack(memory, o%count, layout, packed, o%bytes, position, ierror)
      case (do_unpack)
        call typeflat_unpack(packed, o%bytes, position, memory, o%count, layout, ierror)
      case (pack_external)
        call typeflat_pack_external32(memory, o%count, layout, packed, o%bytes, position, ierror)
      case (unpack_external)
        call typeflat_unpack_external32(packed, o%bytes, position, memory, o%count, layout, ierror)
      case (combine)
        call typeflat_unpack_combine(packed, o%bytes, position, memory, o%count, layout, o%op, ierror)
      case (copy)
        call typeflat_copy(memory, o%count, layout, other, o%count, layout, ierror)
      case (fill)
        call typeflat_fill(memory, o%count, layout, packed, ones(1), ierror)
      case (stage)
        call typeflat_stage(memory, o%count, o%datatype, staged, ierror)
        o%result = staged%count
        call typeflat_staged_free(staged, ierror)
      case (box_copy)
        call typeflat_box_copy(3, o%counts, word, memory, o%sizes, o%starts, other, o%sizes, ones, ierror)
      case (box_fill)
        call typeflat_box_fill(3, o%counts, word, packed, memory, o%sizes, o%starts, ierror)
      case (list)
        call typeflat_layout_next_segments(layout, o%count, position, o%segment_count, segments, o%result, ierror)
      case (to_datatype)
        call typeflat_layout_to_datatype(layout, datatype, ierror)
        call free_fortran_type(datatype)
      case (flatten)
        call typeflat_flatten(o%datatype, made, ierror)
        call measure_and_free()
      case (from_segments)
        call typeflat_layout_from_segments(o%segment_count, segments, made, ierror)
        call measure_and_free()
      case (subarray)
        call typeflat_layout_subarray(3, o%sizes, o%counts, o%starts, element, made, ierror)
        call measure_and_free()
      case (hyperslab)
        call typeflat_layout_hyperslab(3, o%sizes, o%starts, ones, o%counts, ones, element, made, ierror)
        call measure_and_free()
      end select
    end do
  contains
    subroutine measure_and_free()
      call typeflat_layout_size(made, o%result, ierror)
      call typeflat_layout_free(made, ierror)
    end subroutine
  end function

  integer(c_int) function fortran_open(comm, letters, length, amode, info, handle) result(ierror) bind(c)
    integer(c_int), value :: comm, amode, info
    integer(c_int64_t), value :: length
    character(kind=c_char), intent(in) :: letters(length)
    type(c_ptr), intent(out) :: handle
    character(length) :: path
    type(typeflat_file) :: file
    path = transfer(letters, path)
    call typeflat_file_open(comm, path, amode, info, file, ierror)
    handle = file%handle
  end function

  integer(c_int) function fortran_control(handle, which, number) result(ierror) bind(c)
    type(c_ptr), value :: handle
    integer(c_int8_t), value :: which
    integer(c_int64_t), intent(inout) :: number
    type(typeflat_file) :: file
    file%handle = handle
    ierror = 1
    if (which == close_file) call typeflat_file_close(file, ierror)
    if (which == seek) call typeflat_file_seek(file, 0_c_int64_t, int(number), ierror)
    if (which == get_size) call typeflat_file_get_size(file, number, ierror)
    if (which == set_size) call typeflat_file_set_size(file, number, ierror)
    if (which == sync) call typeflat_file_sync(file, ierror)
  end function

  integer(c_int) function fortran_set_view(handle, displacement, etype, filetype, is_external, info) &
      result(ierror) bind(c)
    type(c_ptr), value :: handle
    integer(c_int64_t), value :: displacement
    integer(c_int), value :: etype, filetype, info
    logical(c_bool), value :: is_external
    call typeflat_file_set_view(typeflat_file(handle), displacement, etype, filetype, &
        merge('external32', 'native    ', is_external), info, ierror)
  end function

  integer(c_int) function fortran_transfer(handle, form, writes, memory, count, datatype) result(ierror) bind(c)
    type(c_ptr), value :: handle
    integer(c_int), value :: form, datatype
    logical(c_bool), value :: writes
    integer(c_int8_t) :: memory(1)
    integer(c_int64_t), value :: count
    integer(c_int64_t), parameter :: offset = 0
    integer(c_int64_t) :: bytes
    type(typeflat_file) :: file
    file%handle = handle
    ierror = 1
    if (writes) then
      if (form == form_at) call typeflat_file_write_at(file, offset, memory, count, datatype, bytes, ierror)
      if (form == form_at_all) call typeflat_file_write_at_all(file, offset, memory, count, datatype, bytes, ierror)
      if (form == form_ordered) call typeflat_file_write_ordered(file, memory, count, datatype, bytes, ierror)
    else
      if (form == form_at) call typeflat_file_read_at(file, offset, memory, count, datatype, bytes, ierror)
      if (form == form_at_all) call typeflat_file_read_at_all(file, offset, memory, count, datatype, bytes, ierror)
      if (form == form_ordered) call typeflat_file_read_ordered(file, memory, count, datatype, bytes, ierror)
    end if
  end function

  integer function by_id(f, writes) result(ierror)
    type(fields), intent(in) :: f
    logical(c_bool), value :: writes
    integer, pointer, contiguous :: memory(:, :), ids(:)
    type(typeflat_layout) :: request
    type(typeflat_piece) :: pieces(2)
    call c_f_pointer(f%memory, memory, [f%count, 2])
    call c_f_pointer(f%ids, ids, [f%count])
    call typeflat_layout_indexed_block(f%count, 1, ids, f%element, request)
    pieces(1) = typeflat_piece(memory(:, 1), f%count, f%element, request, 0)
    pieces(2) = typeflat_piece(memory(:, 2), f%count, f%element, request, f%field_bytes)
    if (writes) then
      call typeflat_file_write_pieces_all(f%file, 2, pieces, ierror=ierror)
    else
      call typeflat_file_read_pieces_all(f%file, 2, pieces, ierror=ierror)
    end if
    call typeflat_layout_free(request)
  end function

  integer(c_int) function fortran_feature(feature, f, writes) result(ierror) bind(c)
    integer(c_int8_t), value :: feature
    type(fields), intent(in) :: f
    logical(c_bool), value :: writes
    integer, pointer :: memory, parked
    type(typeflat_request) :: request
    call c_f_pointer(f%memory, memory)
    call c_f_pointer(f%parked, parked)
    select case (feature)
    case (pieces_by_id)
      ierror = by_id(f, writes)
    case (started)
      if (writes) call typeflat_file_iwrite_at_all(f%file, 0, memory, f%count, f%element, request)
      if (.not. writes) call typeflat_file_iread_at_all(f%file, 0, memory, f%count, f%element, request)
      call typeflat_request_wait(request, ierror=ierror)
    case (split)
      if (writes) call typeflat_file_write_at_all_begin(f%file, 0, memory, f%count, f%element)
      if (writes) call typeflat_file_write_at_all_end(f%file, ierror=ierror)
      if (.not. writes) call typeflat_file_read_at_all_begin(f%file, 0, memory, f%count, f%element)
      if (.not. writes) call typeflat_file_read_at_all_end(f%file, ierror=ierror)
    case (exchanged)
      if (writes) call typeflat_exchange_run(f%swap, memory, parked, ierror)
      if (.not. writes) call typeflat_exchange_run(f%swap, parked, memory, ierror)
    case default
      if (writes .and. feature == behind) then
        call typeflat_file_write_behind(f%file, f%start, f%field, memory, f%count, f%element, request)
        call typeflat_request_wait(request, ierror=ierror)
      else if (writes) then
        call typeflat_file_write_at(f%file, 0, memory, f%count, f%element, ierror=ierror)
      else
        call typeflat_file_read_at(f%file, 0, memory, f%count, f%element, ierror=ierror)
      end if
    end select
  end function
end module
