#include "boundary.hpp"
#include "typeflat/file.hpp"
#include "typeflat/view_check.hpp"

using namespace typeflat;
using namespace typeflat::c;

struct TypeflatFile {
  File file;
};

namespace {

File& file_of(typeflat_file handle) {
  if (handle == nullptr) fail(ErrorClass::File, "the file is null: it is closed, or was never opened");
  return handle->file;
}

// A rank with a null argument must still join a collective call, so File gets one that it refuses on all
// ranks.
const char* text_of(const char* text) { return text != nullptr ? text : ""; }
AnyType request_of(typeflat_layout request) {
  return request != nullptr ? AnyType(request->layout) : AnyType(MPI_DATATYPE_NULL);
}

}  // namespace

int typeflat_file_open(MPI_Comm comm, const char* path, int amode, MPI_Info info, typeflat_file* file) {
  return guarded([&] {
    if (file != nullptr) *file = nullptr;
    auto opened =
        std::make_unique<TypeflatFile>(File(comm, text_of(file != nullptr ? path : nullptr), amode, info));
    required("file", file) = opened.release();
  });
}

int typeflat_file_close(typeflat_file* file) {
  return guarded([&] {
    const std::unique_ptr<TypeflatFile> closing(std::exchange(required("file", file), nullptr));
    file_of(closing.get()).close();
  });
}

int typeflat_file_set_view(typeflat_file file, MPI_Offset displacement, MPI_Datatype etype,
                           MPI_Datatype filetype, const char* representation, MPI_Info info) {
  return guarded(
      [&] { file_of(file).set_view(displacement, etype, filetype, text_of(representation), info); });
}

int typeflat_file_write(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                        MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).write(buffer, count, type)); });
}

int typeflat_file_write_all(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                            MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).write_all(buffer, count, type)); });
}

int typeflat_file_write_at(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                           MPI_Datatype type, MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).write_at(offset, buffer, count, type)); });
}

int typeflat_file_write_at_all(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                               MPI_Datatype type, MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).write_at_all(offset, buffer, count, type)); });
}

int typeflat_file_write_request_all(typeflat_file file, MPI_Offset offset, typeflat_layout request,
                                    const void* buffer, int64_t count, MPI_Datatype type,
                                    MPI_Status* status) {
  return guarded([&] {
    set_bytes(status, file_of(file).write_all(
                          std::array{WritePiece{buffer, count, type, request_of(request), offset}}));
  });
}

int typeflat_file_read(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                       MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).read(buffer, count, type)); });
}

int typeflat_file_read_all(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                           MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).read_all(buffer, count, type)); });
}

int typeflat_file_read_at(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                          MPI_Datatype type, MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).read_at(offset, buffer, count, type)); });
}

int typeflat_file_read_at_all(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                              MPI_Datatype type, MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).read_at_all(offset, buffer, count, type)); });
}

int typeflat_file_read_request_all(typeflat_file file, MPI_Offset offset, typeflat_layout request,
                                   void* buffer, int64_t count, MPI_Datatype type, MPI_Status* status) {
  return guarded([&] {
    set_bytes(status, file_of(file).read_all(
                          std::array{ReadPiece{buffer, count, type, request_of(request), offset}}));
  });
}

int typeflat_file_write_ordered(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                                MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).write_ordered(buffer, count, type)); });
}

int typeflat_file_read_ordered(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                               MPI_Status* status) {
  return guarded([&] { set_bytes(status, file_of(file).read_ordered(buffer, count, type)); });
}

int typeflat_file_seek(typeflat_file file, MPI_Offset offset, int whence) {
  return guarded([&] { file_of(file).seek(offset, whence); });
}

int typeflat_file_get_position(typeflat_file file, MPI_Offset* offset) {
  return guarded([&] { required("offset", offset) = file_of(file).get_position(); });
}

int typeflat_file_get_byte_offset(typeflat_file file, MPI_Offset offset, MPI_Offset* displacement) {
  return guarded([&] { required("displacement", displacement) = file_of(file).get_byte_offset(offset); });
}

int typeflat_file_get_size(typeflat_file file, MPI_Offset* size) {
  return guarded([&] { required("size", size) = file_of(file).get_size(); });
}

int typeflat_file_set_size(typeflat_file file, MPI_Offset size) {
  return guarded([&] { file_of(file).set_size(size); });
}

int typeflat_file_preallocate(typeflat_file file, MPI_Offset size) {
  return guarded([&] { file_of(file).preallocate(size); });
}

int typeflat_file_sync(typeflat_file file) {
  return guarded([&] { file_of(file).sync(); });
}

int typeflat_file_set_info(typeflat_file file, MPI_Info info) {
  return guarded([&] { file_of(file).set_info(info); });
}

int typeflat_file_get_info(typeflat_file file, MPI_Info* info) {
  return guarded([&] {
    required("info", info) = MPI_INFO_NULL;
    *info = file_of(file).get_info();
  });
}

int typeflat_check_views(MPI_Comm comm, MPI_Offset displacement, MPI_Datatype filetype, int64_t tiles,
                         int64_t* overlap_bytes, int64_t* hole_bytes, const char** summary,
                         const char** svg) {
  return guarded([&] {
    static thread_local ViewReport report;
    report = check_views(comm, displacement, filetype, tiles);
    if (overlap_bytes != nullptr) *overlap_bytes = report.figures.overlap_bytes;
    if (hole_bytes != nullptr) *hole_bytes = report.figures.hole_bytes;
    if (summary != nullptr) *summary = report.summary.c_str();
    if (svg != nullptr) *svg = report.svg.c_str();
    if (report.figures.checked_upper < report.figures.upper)
      fail(ErrorClass::Count, "the views are too irregular to check beyond byte ",
           report.figures.checked_upper);
  });
}
