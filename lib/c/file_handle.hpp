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

}  // namespace typeflat::c
