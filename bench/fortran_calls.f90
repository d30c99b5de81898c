! The Fortran module's calls, for the benchmarks in C++ to time.
module fortran_calls
  use, intrinsic :: iso_c_binding
  use typeflat
  implicit none

contains

  integer(c_int) function fortran_pack(calls, unpacks, memory, count, handle, packed, bytes) result(ierror) bind(c)
    integer(c_int64_t), value :: calls, count, bytes
    logical(c_bool), value :: unpacks
    integer(c_int8_t) :: memory(1), packed(1)
    type(c_ptr), value :: handle
    integer(c_int64_t) :: i, position
    ierror = 0
    do i = 1, calls
      position = 0
      if (unpacks) then
        call typeflat_unpack(packed, bytes, position, memory, count, typeflat_layout(handle), ierror)
      else
        call typeflat_pack(memory, count, typeflat_layout(handle), packed, bytes, position, ierror)
      end if
    end do
  end function

  integer(c_int) function fortran_set_view(handle, displacement, etype, filetype, info) result(ierror) bind(c)
    type(c_ptr), value :: handle
    integer(c_int64_t), value :: displacement
    integer(c_int), value :: etype, filetype, info
    call typeflat_file_set_view(typeflat_file(handle), displacement, etype, filetype, 'native', info, ierror)
  end function

  integer(c_int) function fortran_transfer(handle, reads, memory, count, datatype) result(ierror) bind(c)
    type(c_ptr), value :: handle
    logical(c_bool), value :: reads
    integer(c_int8_t) :: memory(1)
    integer(c_int64_t), value :: count
    integer(c_int), value :: datatype
    integer(c_int64_t) :: bytes
    if (reads) then
      call typeflat_file_read_all(typeflat_file(handle), memory, count, datatype, bytes, ierror)
    else
      call typeflat_file_write_all(typeflat_file(handle), memory, count, datatype, bytes, ierror)
    end if
  end function
end module
