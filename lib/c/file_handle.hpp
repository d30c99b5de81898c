#pragma once

#include "boundary.hpp"
#include "typeflat/file.hpp"

struct TypeflatFile {
  typeflat::File file;
};

namespace typeflat::c {

inline File& file_of(typeflat_file handle) {
  if (handle == nullptr) fail(ErrorClass::File, "the file is null: it is closed, or was never opened");
  return handle->file;
}

template <class Call>
[[gnu::always_inline]] inline int counted(MPI_Status* status, Call call) {
  return guarded([&] { set_bytes(status, call()); });
}

template <class Pointer>
std::vector<Piece<Pointer>> pieces_of(int64_t count, const typeflat_piece* given) {
  // A rank with a bad list must still join the call, so it gives a piece that all ranks refuse.
  if (count < 0) return {{nullptr, count, MPI_BYTE, MPI_BYTE}};
  if (count > 0 && given == nullptr) return {{nullptr, 1, MPI_BYTE, MPI_BYTE}};
  std::vector<Piece<Pointer>> pieces;
  pieces.reserve(as_size(count));
  for (const typeflat_piece& piece : std::span(given, as_size(count)))
    pieces.push_back(
        {piece.buffer, piece.count, any_type(piece.type), any_type(piece.request), piece.offset});
  return pieces;
}

typeflat_io_report report_in_c(const IoReport& report);

}  // namespace typeflat::c
