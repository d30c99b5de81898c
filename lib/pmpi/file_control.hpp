#pragma once

#include "served_file.hpp"

// The MPI_File_ calls that move no data and set no view.
namespace typeflat::pmpi {

inline void get_amode(ServedFile& file, int* amode) { required("amode", amode) = file.open.amode(); }
inline void get_group(ServedFile& file, MPI_Group* group) {
  check(MPI_Comm_group(file.open.group().comm(), &required("group", group)), "MPI_Comm_group");
}
inline void set_handler(ServedFile& file, MPI_Errhandler handler) { file.handler.set(handler); }
inline void get_handler(ServedFile& file, MPI_Errhandler* handler) {
  required("errhandler", handler) = file.handler.get();
}

inline void set_info(ServedFile& file, MPI_Info info) {
  file.open.set_info(info);
  if (file.has_hosts_view && file.host) check(MPI_File_set_info(file.host->get(), info), "MPI_File_set_info");
}
inline void get_info(ServedFile& file, MPI_Info* info) { required("info_used", info) = file.open.get_info(); }

inline void set_atomicity(ServedFile& file, int flag) {
  file.open.set_atomicity(flag != 0);
  if (file.host) check(MPI_File_set_atomicity(file.host->get(), flag), "MPI_File_set_atomicity");
}
inline void get_atomicity(ServedFile& file, int* flag) {
  required("flag", flag) = file.open.is_atomic() ? 1 : 0;
}

inline void get_size(ServedFile& file, MPI_Offset* size) { required("size", size) = file.open.size(); }
inline void set_size(ServedFile& file, MPI_Offset size) { file.open.set_size(size); }
inline void preallocate(ServedFile& file, MPI_Offset size) { file.open.preallocate(size); }
inline void sync_file(ServedFile& file) {
  if (file.open.has_mode(MPI_MODE_RDONLY))
    fail(ErrorClass::ReadOnly, "cannot sync: the file is open read-only");
  const int hosts = file.has_hosts_view && file.host ? MPI_File_sync(file.host->get()) : MPI_SUCCESS;
  file.open.sync();
  check(hosts, "MPI_File_sync");
}

inline void require_whence(int whence) {
  if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR && whence != MPI_SEEK_END)
    fail(invalid_whence, "whence is ", whence, ", not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END");
}
inline void seek(ServedFile& file, MPI_Offset offset, int whence) {
  require_whence(whence);
  file.open.seek(offset, whence);
}
inline void seek_shared(ServedFile& file, MPI_Offset offset, int whence) {
  require_whence(whence);
  file.open.seek_shared(offset, whence);
}

inline void get_position(ServedFile& file, MPI_Offset* offset) {
  file.open.require_seekable("tell its position");
  required("offset", offset) = file.open.tell();
}
inline void get_position_shared(ServedFile& file, MPI_Offset* offset) {
  file.open.require_seekable("tell its position");
  required("offset", offset) = file.open.tell_shared();
}
inline void get_byte_offset(ServedFile& file, MPI_Offset offset, MPI_Offset* displacement) {
  required("disp", displacement) = file.open.byte_offset(offset);
}

struct GetTypeExtent {
  template <class Extent>
  void operator()(ServedFile& file, MPI_Datatype type, Extent* extent) const {
    if (type == MPI_DATATYPE_NULL) fail(invalid_type, "the datatype is MPI_DATATYPE_NULL");
    required("extent", extent) = file.open.in_file(type).extent();
  }
};

}  // namespace typeflat::pmpi
