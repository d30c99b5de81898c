#pragma once

#include <dlfcn.h>

#include <string_view>

namespace typeflat::test {

/// Whether this program's MPI_File_open is the drop-in's.
inline bool has_drop_in() {
  Dl_info library{};
  return dladdr(dlsym(RTLD_DEFAULT, "MPI_File_open"), &library) != 0 &&
         std::string_view(library.dli_fname).find("typeflat_pmpi") != std::string_view::npos;
}

}  // namespace typeflat::test
