#pragma once

#include "files.hpp"

// The MPI_File_ calls that move no data. Those that take `host` involve it even while typeflat serves the
// file.
namespace typeflat::pmpi {

int set_view(decltype(&PMPI_File_set_view) host, MPI_File handle, MPI_Offset displacement, MPI_Datatype etype,
             MPI_Datatype filetype, const char* representation, MPI_Info info);
int set_info(decltype(&PMPI_File_set_info) host, MPI_File handle, MPI_Info info);
int get_info(decltype(&PMPI_File_get_info) host, MPI_File handle, MPI_Info* info);
int set_atomicity(decltype(&PMPI_File_set_atomicity) host, MPI_File handle, int flag);

void get_view(FileState& file, MPI_Offset* displacement, MPI_Datatype* etype, MPI_Datatype* filetype,
              char* representation);

inline void get_atomicity(FileState& file, int* flag) {
  required("flag", flag) = file.open->is_atomic ? 1 : 0;
}
inline void get_size(FileState& file, MPI_Offset* size) {
  required("size", size) = file.open->storage->size();
}
inline void set_size(FileState& file, MPI_Offset size) { file.open->resize(size, &Storage::resize); }
inline void preallocate(FileState& file, MPI_Offset size) { file.open->resize(size, &Storage::preallocate); }
inline void sync_file(FileState& file) {
  // MPICH's does not wait for other ranks, and programs call it on one.
  if (!host_is_mpich) return file.open->sync();
  if ((file.open->amode & MPI_MODE_RDONLY) == 0) file.open->storage->sync();
}
inline void seek(FileState& file, MPI_Offset offset, int whence) { file.open->seek(offset, whence); }
inline void seek_shared(FileState& file, MPI_Offset offset, int whence) {
  file.open->seek_shared(offset, whence);
}

inline void get_position(FileState& file, MPI_Offset* offset) {
  file.open->require_seekable("tell its position");
  required("offset", offset) = file.open->tell();
}

inline void get_position_shared(FileState& file, MPI_Offset* offset) {
  required("offset", offset) = file.open->rendezvous->advance(0);
}

inline void get_byte_offset(FileState& file, MPI_Offset offset, MPI_Offset* displacement) {
  required("disp", displacement) = file.open->byte_offset(offset);
}

struct GetTypeExtent {
  template <class Extent>
  void operator()(FileState& file, MPI_Datatype type, Extent* extent) const {
    required("extent", extent) = OpenFile::in_file(type, file.open->is_external()).extent();
  }
};

}  // namespace typeflat::pmpi
