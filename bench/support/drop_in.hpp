#pragma once

#include <dlfcn.h>

#include <array>

#include "measure.hpp"

// The drop-in is loaded privately, so that one process can time it beside the host.
namespace typeflat::bench {

/// The drop-in's function of that name, or null if it leaves that one to the host.
inline void* find_in_drop_in(const char* name) {
  static void* const library = dlopen("libtypeflat_pmpi.so", RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(std::string("cannot load the drop-in: ") + dlerror());
  return dlsym(library, name);
}

/// The MPI library's own function of that name, also where the drop-in is preloaded for everybody.
inline void* find_in_host(const char* name) {
  static void* const library = [] {
    Dl_info where{};
    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version"), &where);
    return dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return dlsym(library, name);
}

inline void succeed(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error(text.data());
}

}  // namespace typeflat::bench

/// An MPI function as a program sees it with the drop-in preloaded, or without.
#define MPI_OF(drop_in, name)                                                               \
  ([](bool is_preloaded) {                                                                  \
    using Function = decltype(&MPI_##name);                                                 \
    static const auto hosts = reinterpret_cast<Function>(find_in_host("MPI_" #name));       \
    if (!is_preloaded) return hosts;                                                        \
    static const auto drop_ins = reinterpret_cast<Function>(find_in_drop_in("MPI_" #name)); \
    return drop_ins != nullptr ? drop_ins : hosts;                                          \
  }(drop_in))
