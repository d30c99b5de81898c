#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "typeflat/typeflat.h"

// What fortran_calls.f90 defines.
namespace typeflat::bench {

enum class FileControl : std::int8_t { Close, Seek, GetSize, SetSize, Sync };

enum class Operation : std::int8_t {
  Pack,
  Unpack,
  PackExternal,
  UnpackExternal,
  Combine,
  Copy,
  Fill,
  Stage,
  BoxCopy,
  BoxFill,
  List,
  Flatten,
  ToDatatype,
  FromSegments,
  Subarray,
  Hyperslab,
};

/// What an Operation works on: `count` instances in `memory`, their packed `bytes`, and a 3-d box.
struct Operands {
  std::byte* memory;
  std::byte* other;  ///< Like `memory`.
  std::byte* packed;
  typeflat_segment* segments;
  typeflat_layout layout;
  typeflat_layout element;
  int64_t count;
  int64_t bytes;
  int64_t segment_count;
  std::array<int64_t, 3> sizes;
  std::array<int64_t, 3> counts;
  std::array<int64_t, 3> starts;
  int64_t result;  ///< The size of what was made, where that is not a buffer.
  MPI_Fint type;
  MPI_Fint op;
};

enum class Feature : std::int8_t {
  PiecesById,    ///< Builds the request, and moves both fields as pieces.
  LayoutAsType,  ///< These move the first field through the view.
  Started,
  Split,
  Behind,
  Exchange,  ///< To another rank, and from there back.
};

/// Two fields of `count` ints, which lie one after the other in `memory` and in the file.
struct Fields {
  typeflat_file file;
  typeflat_layout element;
  typeflat_layout field;
  typeflat_exchange swap;
  int* memory;
  int* parked;     ///< What the exchange brought.
  const int* ids;  ///< Where each int goes in its field.
  int count;
  int field_bytes;  ///< Of all ranks.
  int start;        ///< Of this rank's view.
};

extern "C" {
int fortran_feature(Feature feature, const Fields* fields, bool writes);
int fortran_repeat(Operation operation, int64_t calls, Operands* operands);
int fortran_open(MPI_Fint comm, const char* path, int64_t length, int amode, MPI_Fint info,
                 typeflat_file* file);
int fortran_control(typeflat_file file, FileControl call, int64_t* value);
int fortran_set_view(typeflat_file file, int64_t displacement, MPI_Fint etype, MPI_Fint filetype,
                     bool is_external, MPI_Fint info);
int fortran_transfer(typeflat_file file, int form, bool writes, void* memory, int64_t count, MPI_Fint type);
/// The other way round, since MPI's Fortran library is not linked.
void free_fortran_type(MPI_Fint type);
}

}  // namespace typeflat::bench
