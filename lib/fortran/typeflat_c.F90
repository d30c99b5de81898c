! The functions of typeflat.h and handles.c, as Fortran sees them.
module typeflat_c
  use, intrinsic :: iso_c_binding
  implicit none

  ! MPI's C handles are ints in some MPIs and pointers in others.
  integer, parameter :: handle = merge(c_int, c_intptr_t, TYPEFLAT_HANDLE_SIZE == 4)

  type, bind(c) :: typeflat_segment
    integer(c_int64_t) :: offset, length
  end type

  interface
    integer(handle) function comm_f2c(fortran) bind(c, name="typeflat_comm_f2c")
      import
      integer(c_int), value :: fortran
    end function
    integer(handle) function type_f2c(fortran) bind(c, name="typeflat_type_f2c")
      import
      integer(c_int), value :: fortran
    end function
    integer(handle) function info_f2c(fortran) bind(c, name="typeflat_info_f2c")
      import
      integer(c_int), value :: fortran
    end function
    integer(handle) function op_f2c(fortran) bind(c, name="typeflat_op_f2c")
      import
      integer(c_int), value :: fortran
    end function
    type(c_ptr) function file_f2c(fortran) bind(c, name="typeflat_file_f2c")
      import
      integer(c_int), value :: fortran
    end function
    type(c_ptr) function buffer_f2c(buffer) bind(c, name="typeflat_buffer_f2c")
      import
      type(c_ptr), value :: buffer
    end function
    integer(c_int) function type_c2f(datatype) bind(c, name="typeflat_type_c2f")
      import
      integer(handle), value :: datatype
    end function
    integer(c_int) function order_fortran() bind(c, name="typeflat_order_fortran")
      import
    end function
    subroutine status_f2c(fortran, status) bind(c, name="typeflat_status_f2c")
      import
      integer(c_int) :: fortran(*)
      integer(c_int64_t) :: status(8)
    end subroutine
    integer(c_int64_t) function status_bytes(status) bind(c, name="typeflat_status_bytes")
      import
      integer(c_int64_t) :: status(8)
    end function
    type(c_ptr) function c_error_message() bind(c, name="typeflat_error_message")
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_staged_get(staged, address, count, datatype) bind(c, name="typeflat_staged_get")
      import
      type(c_ptr), value :: staged
      type(c_ptr) :: address
      integer(c_int) :: count
      integer(handle) :: datatype
    end function
    integer(c_int) function c_flatten(datatype, layout) bind(c, name="typeflat_flatten")
      import
      integer(handle), value :: datatype
      type(c_ptr) :: layout
    end function
    integer(c_int) function c_layout_free(layout) bind(c, name="typeflat_layout_free")
      import
      type(c_ptr) :: layout
    end function
    integer(c_int) function c_layout_to_datatype(layout, datatype) bind(c, name="typeflat_layout_to_datatype")
      import
      type(c_ptr), value :: layout
      integer(handle) :: datatype
    end function
    integer(c_int) function c_layout_from_segments(count, segments, layout) bind(c, &
        name="typeflat_layout_from_segments")
      import
      integer(c_int64_t), value :: count
      type(typeflat_segment), dimension(*) :: segments
      type(c_ptr) :: layout
    end function
    integer(c_int) function c_layout_subarray(ndims, sizes, subsizes, starts, order, element, layout) &
        bind(c, name="typeflat_layout_subarray")
      import
      integer(c_int), value :: ndims, order
      integer(c_int64_t), dimension(*) :: sizes, subsizes, starts
      type(c_ptr), value :: element
      type(c_ptr) :: layout
    end function
    integer(c_int) function c_layout_hyperslab(ndims, sizes, starts, strides, counts, blocks, order, &
        element, layout) bind(c, name="typeflat_layout_hyperslab")
      import
      integer(c_int), value :: ndims, order
      integer(c_int64_t), dimension(*) :: sizes, starts, strides, counts, blocks
      type(c_ptr), value :: element
      type(c_ptr) :: layout
    end function
    integer(c_int) function c_layout_size(layout, bytes) bind(c, name="typeflat_layout_size")
      import
      type(c_ptr), value :: layout
      integer(c_int64_t) :: bytes
    end function
    integer(c_int) function c_layout_get_extent(layout, lower_bound, extent) bind(c, &
        name="typeflat_layout_get_extent")
      import
      type(c_ptr), value :: layout
      integer(c_int64_t) :: lower_bound, extent
    end function
    integer(c_int) function c_layout_segment_count(layout, count, segments) bind(c, &
        name="typeflat_layout_segment_count")
      import
      type(c_ptr), value :: layout
      integer(c_int64_t), value :: count
      integer(c_int64_t) :: segments
    end function
    integer(c_int) function c_layout_next_segments(layout, count, position, capacity, segments, &
        filled) bind(c, name="typeflat_layout_next_segments")
      import
      type(c_ptr), value :: layout
      integer(c_int64_t), value :: count, capacity
      integer(c_int64_t) :: position, filled
      type(typeflat_segment), dimension(*) :: segments
    end function
    integer(c_int) function c_pack(source, count, layout, packed, packed_size, position) bind(c, &
        name="typeflat_pack")
      import
      type(c_ptr), value :: source, layout, packed
      integer(c_int64_t), value :: count, packed_size
      integer(c_int64_t) :: position
    end function
    integer(c_int) function c_unpack(packed, packed_size, position, destination, count, layout) bind(c, &
        name="typeflat_unpack")
      import
      type(c_ptr), value :: packed, destination, layout
      integer(c_int64_t), value :: packed_size, count
      integer(c_int64_t) :: position
    end function
    integer(c_int) function c_unpack_combine(packed, packed_size, position, destination, count, layout, &
        op) bind(c, name="typeflat_unpack_combine")
      import
      type(c_ptr), value :: packed, destination, layout
      integer(c_int64_t), value :: packed_size, count
      integer(c_int64_t) :: position
      integer(handle), value :: op
    end function
    integer(c_int) function c_pack_external32(source, count, layout, packed, packed_size, position) bind(c, &
        name="typeflat_pack_external32")
      import
      type(c_ptr), value :: source, layout, packed
      integer(c_int64_t), value :: count, packed_size
      integer(c_int64_t) :: position
    end function
    integer(c_int) function c_unpack_external32(packed, packed_size, position, destination, count, &
        layout) bind(c, name="typeflat_unpack_external32")
      import
      type(c_ptr), value :: packed, destination, layout
      integer(c_int64_t), value :: packed_size, count
      integer(c_int64_t) :: position
    end function
    integer(c_int) function c_copy(source, source_count, source_layout, destination, destination_count, &
        destination_layout) bind(c, name="typeflat_copy")
      import
      type(c_ptr), value :: source, source_layout, destination, destination_layout
      integer(c_int64_t), value :: source_count, destination_count
    end function
    integer(c_int) function c_fill(destination, count, layout, pattern, pattern_size) bind(c, &
        name="typeflat_fill")
      import
      type(c_ptr), value :: destination, layout, pattern
      integer(c_int64_t), value :: count, pattern_size
    end function
    integer(c_int) function c_box_copy(ndims, counts, order, element_size, source, source_sizes, &
        source_starts, destination, destination_sizes, destination_starts) bind(c, name="typeflat_box_copy")
      import
      integer(c_int), value :: ndims, order
      integer(c_int64_t), dimension(*) :: counts, source_sizes, source_starts, destination_sizes, &
          destination_starts
      integer(c_int64_t), value :: element_size
      type(c_ptr), value :: source, destination
    end function
    integer(c_int) function c_box_fill(ndims, counts, order, element_size, element, destination, sizes, &
        starts) bind(c, name="typeflat_box_fill")
      import
      integer(c_int), value :: ndims, order
      integer(c_int64_t), dimension(*) :: counts, sizes, starts
      integer(c_int64_t), value :: element_size
      type(c_ptr), value :: element, destination
    end function
    integer(c_int) function c_decompose(comm, ndims, sizes, grid, ghosts, order, element, starts, counts, &
        filetype, memory_type) bind(c, name="typeflat_decompose")
      import
      integer(c_int), value :: ndims, order
      integer(c_int64_t), dimension(*) :: sizes, grid, ghosts, starts, counts
      integer(handle), value :: comm, element
      integer(handle) :: filetype, memory_type
    end function
    integer(c_int) function c_set_view(fh, displacement, etype, filetype, info) bind(c, &
        name="typeflat_set_view")
      import
      type(c_ptr), value :: fh
      integer(c_int64_t), value :: displacement
      integer(handle), value :: etype, filetype, info
    end function
    integer(c_int) function c_stage(buffer, count, datatype, staged) bind(c, name="typeflat_stage")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: count
      integer(handle), value :: datatype
      type(c_ptr) :: staged
    end function
    integer(c_int) function c_stage_read(buffer, count, datatype, staged) bind(c, name="typeflat_stage_read")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: count
      integer(handle), value :: datatype
      type(c_ptr) :: staged
    end function
    integer(c_int) function c_staged_finish(staged, status, fh, offset, bytes) bind(c, &
        name="typeflat_staged_finish")
      import
      type(c_ptr), value :: staged, fh
      integer(c_int64_t), dimension(8) :: status
      integer(c_int64_t), value :: offset
      integer(c_int64_t) :: bytes
    end function
    integer(c_int) function c_staged_free(staged) bind(c, name="typeflat_staged_free")
      import
      type(c_ptr) :: staged
    end function
    integer(c_int) function c_file_open(comm, path, amode, info, file) bind(c, name="typeflat_file_open")
      import
      integer(handle), value :: comm, info
      character(kind=c_char), dimension(*) :: path
      integer(c_int), value :: amode
      type(c_ptr) :: file
    end function
    integer(c_int) function c_file_close(file) bind(c, name="typeflat_file_close")
      import
      type(c_ptr) :: file
    end function
    integer(c_int) function c_file_set_view(file, displacement, etype, filetype, representation, info) &
        bind(c, name="typeflat_file_set_view")
      import
      type(c_ptr), value :: file
      integer(c_int64_t), value :: displacement
      integer(handle), value :: etype, filetype, info
      character(kind=c_char), dimension(*) :: representation
    end function
    integer(c_int) function c_file_write(file, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_write")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_write_all(file, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_write_all")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_write_ordered(file, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_write_ordered")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_write_at(file, offset, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_write_at")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: offset, count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_write_at_all(file, offset, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_write_at_all")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: offset, count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_read(file, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_read")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_read_all(file, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_read_all")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_read_ordered(file, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_read_ordered")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_read_at(file, offset, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_read_at")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: offset, count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_read_at_all(file, offset, buffer, count, datatype, status) bind(c, &
        name="typeflat_file_read_at_all")
      import
      type(c_ptr), value :: file, buffer
      integer(c_int64_t), value :: offset, count
      integer(handle), value :: datatype
      integer(c_int64_t), dimension(8) :: status
    end function
    integer(c_int) function c_file_seek(file, offset, whence) bind(c, name="typeflat_file_seek")
      import
      type(c_ptr), value :: file
      integer(c_int64_t), value :: offset
      integer(c_int), value :: whence
    end function
    integer(c_int) function c_file_get_position(file, offset) bind(c, name="typeflat_file_get_position")
      import
      type(c_ptr), value :: file
      integer(c_int64_t) :: offset
    end function
    integer(c_int) function c_file_get_size(file, bytes) bind(c, name="typeflat_file_get_size")
      import
      type(c_ptr), value :: file
      integer(c_int64_t) :: bytes
    end function
    integer(c_int) function c_file_set_size(file, bytes) bind(c, name="typeflat_file_set_size")
      import
      type(c_ptr), value :: file
      integer(c_int64_t), value :: bytes
    end function
    integer(c_int) function c_file_sync(file) bind(c, name="typeflat_file_sync")
      import
      type(c_ptr), value :: file
    end function
  end interface
end module
