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

inline void succeed(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error(text.data());
}

}  // namespace typeflat::bench

/// An MPI function as a program sees it with the drop-in preloaded, or without.
#define MPI_OF(drop_in, name)                                                                            \
  ([](bool is_preloaded) {                                                                               \
    if (!is_preloaded) return &MPI_##name;                                                               \
    static const auto function = reinterpret_cast<decltype(&MPI_##name)>(find_in_drop_in("MPI_" #name)); \
    return function != nullptr ? function : &MPI_##name;                                                 \
  }(drop_in))
