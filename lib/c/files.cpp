#include "file_handle.hpp"

using namespace typeflat;
using namespace typeflat::c;

namespace {

/// A rank with a null text must still join a collective call, so File gets one that it refuses on all ranks.
const char* text_of(const char* text) { return text != nullptr ? text : ""; }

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

int typeflat_file_set_view_layout(typeflat_file file, MPI_Offset displacement, MPI_Datatype etype,
                                  typeflat_layout filetype, const char* representation, MPI_Info info) {
  return guarded([&] {
    file_of(file).set_view(displacement, etype, any_type(filetype), text_of(representation), info);
  });
}

int typeflat_file_get_view(typeflat_file file, MPI_Offset* displacement, typeflat_layout* etype,
                           typeflat_layout* filetype, const char** representation) {
  return guarded([&] {
    static thread_local std::string kept;
    required("etype", etype) = nullptr;
    required("filetype", filetype) = nullptr;
    const File::View view = file_of(file).get_view();
    kept = view.representation;
    required("displacement", displacement) = view.displacement;
    required("representation", representation) = kept.c_str();
    auto first = std::make_unique<TypeflatLayout>(TypeflatLayout{view.etype});
    *filetype = new TypeflatLayout{view.filetype};
    *etype = first.release();
  });
}

int typeflat_file_get_type_extent(typeflat_file file, MPI_Datatype type, int64_t* extent) {
  return guarded([&] { required("extent", extent) = file_of(file).get_type_extent(type); });
}

int typeflat_file_get_type_extent_layout(typeflat_file file, typeflat_layout type, int64_t* extent) {
  return guarded(
      [&] { required("extent", extent) = file_of(file).get_type_extent(layout_of(type, "type")); });
}

int typeflat_file_seek(typeflat_file file, MPI_Offset offset, int whence) {
  return guarded([&] { file_of(file).seek(offset, whence); });
}

int typeflat_file_get_position(typeflat_file file, MPI_Offset* offset) {
  return guarded([&] { required("offset", offset) = file_of(file).get_position(); });
}

int typeflat_file_seek_shared(typeflat_file file, MPI_Offset offset, int whence) {
  return guarded([&] { file_of(file).seek_shared(offset, whence); });
}

int typeflat_file_get_position_shared(typeflat_file file, MPI_Offset* offset) {
  return guarded([&] { required("offset", offset) = file_of(file).get_position_shared(); });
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

int typeflat_file_set_atomicity(typeflat_file file, int flag) {
  return guarded([&] { file_of(file).set_atomicity(flag != 0); });
}

int typeflat_file_get_atomicity(typeflat_file file, int* flag) {
  return guarded([&] { required("flag", flag) = static_cast<int>(file_of(file).get_atomicity()); });
}

int typeflat_file_get_amode(typeflat_file file, int* amode) {
  return guarded([&] { required("amode", amode) = file_of(file).get_amode(); });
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

int typeflat_file_last_report(typeflat_file file, typeflat_io_report* report) {
  return guarded([&] { required("report", report) = report_in_c(file_of(file).last_report()); });
}

typeflat_io_report c::report_in_c(const IoReport& report) {
  return {.reason = report.reason,
          .path = report.path == IoPath::Direct ? TYPEFLAT_PATH_DIRECT : TYPEFLAT_PATH_TWO_PHASE,
          .interleaves = static_cast<int>(report.interleaves),
          .reused_plan = static_cast<int>(report.reused_plan),
          .bytes = report.bytes,
          .runs = report.runs,
          .span = report.span,
          .file_calls = report.file_calls,
          .file_bytes = report.file_bytes,
          .mapped_windows = report.mapped_windows,
          .messages = report.messages,
          .metadata_messages = report.metadata_messages,
          .metadata_bytes = report.metadata_bytes,
          .messages_between_nodes = report.messages_between_nodes,
          .bytes_between_nodes = report.bytes_between_nodes,
          .copy_seconds = report.copy_seconds,
          .exchange_seconds = report.exchange_seconds,
          .io_seconds = report.io_seconds};
}
