#pragma once

#include <dlfcn.h>

#include "hint.hpp"
#include "host_file.hpp"

namespace typeflat::test {

/// The definition of a function in the MPI library itself, which the drop-in's hides.
inline void* in_mpi_library(const char* name) {
  static void* const library = [] {
    Dl_info where{};
    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version"), &where);
    return dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return dlsym(library, name);
}

enum class Via : std::uint8_t { DropIn, BareHost };

/// The function MPI_<name>, of the drop-in or of the host.
#define MPI_VIA(via, name)            \
  ((via) == Via::DropIn ? &MPI_##name \
                        : reinterpret_cast<decltype(&MPI_##name)>(in_mpi_library("PMPI_" #name)))

/// An MPI_File for one scope, which must be used through the functions of whoever opened it.
class FileVia {
 public:
  FileVia(Via via, const std::string& path, MPI_Comm comm = MPI_COMM_SELF, MPI_Info info = MPI_INFO_NULL)
      : via_(via) {
    REQUIRE(MPI_VIA(via, File_open)(comm, path.c_str(), MPI_MODE_RDWR, info, &handle_) == MPI_SUCCESS);
  }
  FileVia(const FileVia&) = delete;
  FileVia& operator=(const FileVia&) = delete;
  ~FileVia() {
    if (std::uncaught_exceptions() == 0) MPI_VIA(via_, File_close)(&handle_);
  }

  operator MPI_File() const { return handle_; }  // NOLINT(google-explicit-constructor)

 private:
  Via via_;
  MPI_File handle_ = MPI_FILE_NULL;
};

inline std::string hint_of(MPI_File file, const char* key) {
  MPI_Info info = MPI_INFO_NULL;
  REQUIRE(MPI_File_get_info(file, &info) == MPI_SUCCESS);
  return take_hint(info, key);
}

/// Collective: on how many ranks `condition` holds.
inline int ranks_where(bool condition) {
  int count = condition ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return count;
}

}  // namespace typeflat::test
