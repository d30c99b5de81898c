#include "file_handle.hpp"

using namespace typeflat;
using namespace typeflat::c;

// Defines typeflat_file_`name` and its twin for Layouts. In `call`, the type is `memory`. The parameters
// before `count` follow it.
#define DATA_CALL(name, call, ...)                                                                        \
  int typeflat_file_##name(typeflat_file file, __VA_ARGS__, int64_t count, MPI_Datatype type,             \
                           MPI_Status* status) {                                                          \
    const AnyType memory(type);                                                                           \
    return counted(status, [&] { return file_of(file).call; });                                           \
  }                                                                                                       \
  int typeflat_file_##name##_layout(typeflat_file file, __VA_ARGS__, int64_t count, typeflat_layout type, \
                                    MPI_Status* status) {                                                 \
    const AnyType memory = any_type(type);                                                                \
    return counted(status, [&] { return file_of(file).call; });                                           \
  }

DATA_CALL(write, write(buffer, count, memory), const void* buffer)
DATA_CALL(write_all, write_all(buffer, count, memory), const void* buffer)
DATA_CALL(write_ordered, write_ordered(buffer, count, memory), const void* buffer)
DATA_CALL(write_shared, write_shared(buffer, count, memory), const void* buffer)
DATA_CALL(write_at, write_at(offset, buffer, count, memory), MPI_Offset offset, const void* buffer)
DATA_CALL(write_at_all, write_at_all(offset, buffer, count, memory), MPI_Offset offset, const void* buffer)
DATA_CALL(write_request_all, write_all({{buffer, count, memory, any_type(request), offset}}),
          MPI_Offset offset, typeflat_layout request, const void* buffer)

DATA_CALL(read, read(buffer, count, memory), void* buffer)
DATA_CALL(read_all, read_all(buffer, count, memory), void* buffer)
DATA_CALL(read_ordered, read_ordered(buffer, count, memory), void* buffer)
DATA_CALL(read_shared, read_shared(buffer, count, memory), void* buffer)
DATA_CALL(read_at, read_at(offset, buffer, count, memory), MPI_Offset offset, void* buffer)
DATA_CALL(read_at_all, read_at_all(offset, buffer, count, memory), MPI_Offset offset, void* buffer)
DATA_CALL(read_request_all, read_all({{buffer, count, memory, any_type(request), offset}}), MPI_Offset offset,
          typeflat_layout request, void* buffer)

int typeflat_file_write_pieces_all(typeflat_file file, int64_t count, const typeflat_piece* pieces,
                                   MPI_Status* status) {
  return counted(status, [&] { return file_of(file).write_all(pieces_of<const void*>(count, pieces)); });
}

int typeflat_file_read_pieces_all(typeflat_file file, int64_t count, const typeflat_piece* pieces,
                                  MPI_Status* status) {
  return counted(status, [&] { return file_of(file).read_all(pieces_of<void*>(count, pieces)); });
}
