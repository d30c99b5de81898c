! typeflat for Fortran. Each routine is the function of the same name in typeflat.h, with these differences:
! MPI's handles are the integers of `use mpi` (with mpi_f08, pass `comm%MPI_VAL`); arrays are in Fortran's order,
! with starts that count from 0; reads and writes give the bytes moved in place of a status.
module typeflat
  use, intrinsic :: iso_fortran_env, only: int8, int64
  use typeflat_c
  implicit none
  private
  public :: typeflat_segment, typeflat_error_message, typeflat_flatten, typeflat_layout_free, &
      typeflat_layout_to_datatype, typeflat_layout_from_segments, typeflat_layout_subarray, &
      typeflat_layout_hyperslab, typeflat_layout_size, typeflat_layout_get_extent, &
      typeflat_layout_segment_count, typeflat_layout_next_segments, typeflat_pack, typeflat_unpack, &
      typeflat_unpack_combine, typeflat_pack_external32, typeflat_unpack_external32, typeflat_copy, &
      typeflat_fill, typeflat_box_copy, typeflat_box_fill, typeflat_decompose, typeflat_set_view, &
      typeflat_stage, typeflat_stage_read, typeflat_staged_finish, typeflat_staged_free, &
      typeflat_file_open, typeflat_file_close, typeflat_file_set_view, typeflat_file_write, &
      typeflat_file_write_all, typeflat_file_write_at, typeflat_file_write_at_all, typeflat_file_read, &
      typeflat_file_read_all, typeflat_file_read_at, typeflat_file_read_at_all, &
      typeflat_file_write_ordered, typeflat_file_read_ordered, typeflat_file_seek, &
      typeflat_file_get_position, typeflat_file_get_size, typeflat_file_set_size, typeflat_file_sync

  type, public :: typeflat_layout
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: typeflat_file
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! Pass `data(1)`, `count` and `datatype` to MPI. The staged buffer must be a contiguous target.
  type, public :: typeflat_staged
    type(c_ptr) :: handle = c_null_ptr
    integer(int8), pointer, contiguous :: data(:) => null()
    integer :: count = 0, datatype = 0
  end type

contains

  function typeflat_error_message() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_error_message(), letters, [c_strlen(c_error_message())])
    allocate (character(size(letters)) :: message)
    message = transfer(letters, message)
  end function

  integer(int64) function bytes_after(ierror, status)
    integer, intent(in) :: ierror
    integer(c_int64_t), intent(in) :: status(8)
    bytes_after = 0
    if (ierror == 0) bytes_after = status_bytes(status)
  end function

  ! A compiler's temporary copy would be gone before MPI uses it. Null makes that an error.
  type(c_ptr) function address_if_contiguous(buffer)
    type(*), target, asynchronous :: buffer(..)
    address_if_contiguous = c_null_ptr
    if (is_contiguous(buffer)) address_if_contiguous = buffer_f2c(c_loc(buffer))
  end function

  subroutine describe(staged, ierror)
    type(typeflat_staged), intent(inout) :: staged
    integer, intent(out) :: ierror
    integer(int8), target, save :: nothing(1)
    type(c_ptr) :: address
    integer(handle) :: datatype
    ierror = c_staged_get(staged%handle, address, staged%count, datatype)
    staged%datatype = type_c2f(datatype)
    staged%data => nothing
    if (c_associated(address)) call c_f_pointer(address, staged%data, [1])
  end subroutine

  subroutine typeflat_flatten(datatype, layout, ierror)
    integer, intent(in) :: datatype
    type(typeflat_layout), intent(out) :: layout
    integer, intent(out) :: ierror
    ierror = c_flatten(type_f2c(datatype), layout%handle)
  end subroutine

  subroutine typeflat_layout_free(layout, ierror)
    type(typeflat_layout), intent(inout) :: layout
    integer, intent(out) :: ierror
    ierror = c_layout_free(layout%handle)
  end subroutine

  subroutine typeflat_layout_to_datatype(layout, datatype, ierror)
    type(typeflat_layout), intent(in) :: layout
    integer, intent(out) :: datatype, ierror
    integer(handle) :: c_datatype
    ierror = c_layout_to_datatype(layout%handle, c_datatype)
    if (ierror == 0) datatype = type_c2f(c_datatype)
  end subroutine

  subroutine typeflat_layout_from_segments(count, segments, layout, ierror)
    integer(int64), intent(in) :: count
    type(typeflat_segment), intent(in) :: segments(count)
    type(typeflat_layout), intent(out) :: layout
    integer, intent(out) :: ierror
    ierror = c_layout_from_segments(count, segments, layout%handle)
  end subroutine

  subroutine typeflat_layout_subarray(ndims, sizes, subsizes, starts, element, layout, ierror)
    integer, intent(in) :: ndims
    integer(int64), intent(in) :: sizes(ndims), subsizes(ndims), starts(ndims)
    type(typeflat_layout), intent(in) :: element
    type(typeflat_layout), intent(out) :: layout
    integer, intent(out) :: ierror
    ierror = c_layout_subarray(ndims, sizes, subsizes, starts, order_fortran(), element%handle, layout%handle)
  end subroutine

  subroutine typeflat_layout_hyperslab(ndims, sizes, starts, strides, counts, blocks, element, layout, ierror)
    integer, intent(in) :: ndims
    integer(int64), intent(in) :: sizes(ndims), starts(ndims), strides(ndims), counts(ndims), blocks(ndims)
    type(typeflat_layout), intent(in) :: element
    type(typeflat_layout), intent(out) :: layout
    integer, intent(out) :: ierror
    ierror = c_layout_hyperslab(ndims, sizes, starts, strides, counts, blocks, order_fortran(), &
        element%handle, layout%handle)
  end subroutine

  subroutine typeflat_layout_size(layout, bytes, ierror)
    type(typeflat_layout), intent(in) :: layout
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    ierror = c_layout_size(layout%handle, bytes)
  end subroutine

  subroutine typeflat_layout_get_extent(layout, lower_bound, extent, ierror)
    type(typeflat_layout), intent(in) :: layout
    integer(int64), intent(out) :: lower_bound, extent
    integer, intent(out) :: ierror
    ierror = c_layout_get_extent(layout%handle, lower_bound, extent)
  end subroutine

  subroutine typeflat_layout_segment_count(layout, count, segments, ierror)
    type(typeflat_layout), intent(in) :: layout
    integer(int64), intent(in) :: count
    integer(int64), intent(out) :: segments
    integer, intent(out) :: ierror
    ierror = c_layout_segment_count(layout%handle, count, segments)
  end subroutine

  subroutine typeflat_layout_next_segments(layout, count, position, capacity, segments, filled, ierror)
    type(typeflat_layout), intent(in) :: layout
    integer(int64), intent(in) :: count, capacity
    integer(int64), intent(inout) :: position
    type(typeflat_segment), intent(out) :: segments(capacity)
    integer(int64), intent(out) :: filled
    integer, intent(out) :: ierror
    ierror = c_layout_next_segments(layout%handle, count, position, capacity, segments, filled)
  end subroutine

  subroutine typeflat_pack(source, count, layout, packed, packed_size, position, ierror)
    type(*), contiguous, target, intent(in) :: source(..)
    integer(int64), intent(in) :: count, packed_size
    type(typeflat_layout), intent(in) :: layout
    type(*), contiguous, target, intent(inout) :: packed(..)
    integer(int64), intent(inout) :: position
    integer, intent(out) :: ierror
    ierror = c_pack(buffer_f2c(c_loc(source)), count, layout%handle, buffer_f2c(c_loc(packed)), &
        packed_size, position)
  end subroutine

  subroutine typeflat_unpack(packed, packed_size, position, destination, count, layout, ierror)
    type(*), contiguous, target, intent(in) :: packed(..)
    integer(int64), intent(in) :: packed_size, count
    integer(int64), intent(inout) :: position
    type(*), contiguous, target, intent(inout) :: destination(..)
    type(typeflat_layout), intent(in) :: layout
    integer, intent(out) :: ierror
    ierror = c_unpack(buffer_f2c(c_loc(packed)), packed_size, position, buffer_f2c(c_loc(destination)), &
        count, layout%handle)
  end subroutine

  subroutine typeflat_unpack_combine(packed, packed_size, position, destination, count, layout, op, ierror)
    type(*), contiguous, target, intent(in) :: packed(..)
    integer(int64), intent(in) :: packed_size, count
    integer(int64), intent(inout) :: position
    type(*), contiguous, target, intent(inout) :: destination(..)
    type(typeflat_layout), intent(in) :: layout
    integer, intent(in) :: op
    integer, intent(out) :: ierror
    ierror = c_unpack_combine(buffer_f2c(c_loc(packed)), packed_size, position, &
        buffer_f2c(c_loc(destination)), count, layout%handle, op_f2c(op))
  end subroutine

  subroutine typeflat_pack_external32(source, count, layout, packed, packed_size, position, ierror)
    type(*), contiguous, target, intent(in) :: source(..)
    integer(int64), intent(in) :: count, packed_size
    type(typeflat_layout), intent(in) :: layout
    type(*), contiguous, target, intent(inout) :: packed(..)
    integer(int64), intent(inout) :: position
    integer, intent(out) :: ierror
    ierror = c_pack_external32(buffer_f2c(c_loc(source)), count, layout%handle, buffer_f2c(c_loc(packed)), &
        packed_size, position)
  end subroutine

  subroutine typeflat_unpack_external32(packed, packed_size, position, destination, count, layout, ierror)
    type(*), contiguous, target, intent(in) :: packed(..)
    integer(int64), intent(in) :: packed_size, count
    integer(int64), intent(inout) :: position
    type(*), contiguous, target, intent(inout) :: destination(..)
    type(typeflat_layout), intent(in) :: layout
    integer, intent(out) :: ierror
    ierror = c_unpack_external32(buffer_f2c(c_loc(packed)), packed_size, position, &
        buffer_f2c(c_loc(destination)), count, layout%handle)
  end subroutine

  subroutine typeflat_copy(source, source_count, source_layout, destination, destination_count, &
      destination_layout, ierror)
    type(*), contiguous, target, intent(in) :: source(..)
    integer(int64), intent(in) :: source_count, destination_count
    type(typeflat_layout), intent(in) :: source_layout, destination_layout
    type(*), contiguous, target, intent(inout) :: destination(..)
    integer, intent(out) :: ierror
    ierror = c_copy(buffer_f2c(c_loc(source)), source_count, source_layout%handle, &
        buffer_f2c(c_loc(destination)), destination_count, destination_layout%handle)
  end subroutine

  subroutine typeflat_fill(destination, count, layout, pattern, pattern_size, ierror)
    type(*), contiguous, target, intent(inout) :: destination(..)
    integer(int64), intent(in) :: count, pattern_size
    type(typeflat_layout), intent(in) :: layout
    type(*), contiguous, target, intent(in) :: pattern(..)
    integer, intent(out) :: ierror
    ierror = c_fill(buffer_f2c(c_loc(destination)), count, layout%handle, buffer_f2c(c_loc(pattern)), &
        pattern_size)
  end subroutine

  subroutine typeflat_box_copy(ndims, counts, element_size, source, source_sizes, source_starts, &
      destination, destination_sizes, destination_starts, ierror)
    integer, intent(in) :: ndims
    integer(int64), intent(in) :: counts(ndims), element_size, source_sizes(ndims), source_starts(ndims), &
        destination_sizes(ndims), destination_starts(ndims)
    type(*), contiguous, target, intent(in) :: source(..)
    type(*), contiguous, target, intent(inout) :: destination(..)
    integer, intent(out) :: ierror
    ierror = c_box_copy(ndims, counts, order_fortran(), element_size, buffer_f2c(c_loc(source)), &
        source_sizes, source_starts, buffer_f2c(c_loc(destination)), destination_sizes, destination_starts)
  end subroutine

  subroutine typeflat_box_fill(ndims, counts, element_size, element, destination, sizes, starts, ierror)
    integer, intent(in) :: ndims
    integer(int64), intent(in) :: counts(ndims), element_size, sizes(ndims), starts(ndims)
    type(*), contiguous, target, intent(in) :: element(..)
    type(*), contiguous, target, intent(inout) :: destination(..)
    integer, intent(out) :: ierror
    ierror = c_box_fill(ndims, counts, order_fortran(), element_size, buffer_f2c(c_loc(element)), &
        buffer_f2c(c_loc(destination)), sizes, starts)
  end subroutine

  subroutine typeflat_decompose(comm, ndims, sizes, grid, ghosts, element, starts, counts, filetype, &
      memory_type, ierror)
    integer, intent(in) :: comm, ndims, element
    integer(int64), intent(in) :: sizes(ndims), grid(ndims), ghosts(ndims)
    integer(int64), intent(out) :: starts(ndims), counts(ndims)
    integer, intent(out) :: filetype, memory_type, ierror
    integer(handle) :: c_filetype, c_memory_type
    ierror = c_decompose(comm_f2c(comm), ndims, sizes, grid, ghosts, order_fortran(), type_f2c(element), starts, &
        counts, c_filetype, c_memory_type)
    if (ierror == 0) filetype = type_c2f(c_filetype)
    if (ierror == 0) memory_type = type_c2f(c_memory_type)
  end subroutine

  subroutine typeflat_set_view(fh, displacement, etype, filetype, info, ierror)
    integer, intent(in) :: fh, etype, filetype, info
    integer(int64), intent(in) :: displacement
    integer, intent(out) :: ierror
    ierror = c_set_view(file_f2c(fh), displacement, type_f2c(etype), type_f2c(filetype), info_f2c(info))
  end subroutine

  subroutine typeflat_stage(buffer, count, datatype, staged, ierror)
    type(*), target, asynchronous :: buffer(..)
    integer(int64), intent(in) :: count
    integer, intent(in) :: datatype
    type(typeflat_staged), intent(out) :: staged
    integer, intent(out) :: ierror
    ierror = c_stage(address_if_contiguous(buffer), count, type_f2c(datatype), staged%handle)
    if (ierror == 0) call describe(staged, ierror)
  end subroutine

  subroutine typeflat_stage_read(buffer, count, datatype, staged, ierror)
    type(*), target, asynchronous :: buffer(..)
    integer(int64), intent(in) :: count
    integer, intent(in) :: datatype
    type(typeflat_staged), intent(out) :: staged
    integer, intent(out) :: ierror
    ierror = c_stage_read(address_if_contiguous(buffer), count, type_f2c(datatype), staged%handle)
    if (ierror == 0) call describe(staged, ierror)
  end subroutine

  subroutine typeflat_staged_finish(staged, status, fh, offset, bytes, ierror)
    type(typeflat_staged), intent(in) :: staged
    integer, intent(in) :: status(*), fh
    integer(int64), intent(in) :: offset
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: c_status(8)
    call status_f2c(status, c_status)
    ierror = c_staged_finish(staged%handle, c_status, file_f2c(fh), offset, bytes)
  end subroutine

  subroutine typeflat_staged_free(staged, ierror)
    type(typeflat_staged), intent(inout) :: staged
    integer, intent(out) :: ierror
    ierror = c_staged_free(staged%handle)
  end subroutine

  subroutine typeflat_file_open(comm, path, amode, info, file, ierror)
    integer, intent(in) :: comm, amode, info
    character(*), intent(in) :: path
    type(typeflat_file), intent(out) :: file
    integer, intent(out) :: ierror
    ierror = c_file_open(comm_f2c(comm), trim(path)//c_null_char, amode, info_f2c(info), file%handle)
  end subroutine

  subroutine typeflat_file_close(file, ierror)
    type(typeflat_file), intent(inout) :: file
    integer, intent(out) :: ierror
    ierror = c_file_close(file%handle)
  end subroutine

  subroutine typeflat_file_set_view(file, displacement, etype, filetype, representation, info, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(in) :: displacement
    integer, intent(in) :: etype, filetype, info
    character(*), intent(in) :: representation
    integer, intent(out) :: ierror
    ierror = c_file_set_view(file%handle, displacement, type_f2c(etype), type_f2c(filetype), &
        trim(representation)//c_null_char, info_f2c(info))
  end subroutine

  subroutine typeflat_file_write(file, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    type(*), contiguous, target, intent(in) :: buffer(..)
    integer(int64), intent(in) :: count
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_write(file%handle, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_write_all(file, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    type(*), contiguous, target, intent(in) :: buffer(..)
    integer(int64), intent(in) :: count
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_write_all(file%handle, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_write_ordered(file, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    type(*), contiguous, target, intent(in) :: buffer(..)
    integer(int64), intent(in) :: count
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_write_ordered(file%handle, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_write_at(file, offset, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(in) :: offset, count
    type(*), contiguous, target, intent(in) :: buffer(..)
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_write_at(file%handle, offset, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), &
        status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_write_at_all(file, offset, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(in) :: offset, count
    type(*), contiguous, target, intent(in) :: buffer(..)
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_write_at_all(file%handle, offset, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), &
        status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_read(file, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    type(*), contiguous, target, intent(inout) :: buffer(..)
    integer(int64), intent(in) :: count
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_read(file%handle, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_read_all(file, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    type(*), contiguous, target, intent(inout) :: buffer(..)
    integer(int64), intent(in) :: count
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_read_all(file%handle, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_read_ordered(file, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    type(*), contiguous, target, intent(inout) :: buffer(..)
    integer(int64), intent(in) :: count
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_read_ordered(file%handle, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_read_at(file, offset, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(in) :: offset, count
    type(*), contiguous, target, intent(inout) :: buffer(..)
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_read_at(file%handle, offset, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_read_at_all(file, offset, buffer, count, datatype, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(in) :: offset, count
    type(*), contiguous, target, intent(inout) :: buffer(..)
    integer, intent(in) :: datatype
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    integer(c_int64_t) :: status(8)
    ierror = c_file_read_at_all(file%handle, offset, buffer_f2c(c_loc(buffer)), count, type_f2c(datatype), &
        status)
    bytes = bytes_after(ierror, status)
  end subroutine

  subroutine typeflat_file_seek(file, offset, whence, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(in) :: offset
    integer, intent(in) :: whence
    integer, intent(out) :: ierror
    ierror = c_file_seek(file%handle, offset, whence)
  end subroutine

  subroutine typeflat_file_get_position(file, offset, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(out) :: offset
    integer, intent(out) :: ierror
    ierror = c_file_get_position(file%handle, offset)
  end subroutine

  subroutine typeflat_file_get_size(file, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(out) :: bytes
    integer, intent(out) :: ierror
    ierror = c_file_get_size(file%handle, bytes)
  end subroutine

  subroutine typeflat_file_set_size(file, bytes, ierror)
    type(typeflat_file), intent(in) :: file
    integer(int64), intent(in) :: bytes
    integer, intent(out) :: ierror
    ierror = c_file_set_size(file%handle, bytes)
  end subroutine

  subroutine typeflat_file_sync(file, ierror)
    type(typeflat_file), intent(in) :: file
    integer, intent(out) :: ierror
    ierror = c_file_sync(file%handle)
  end subroutine

end module
