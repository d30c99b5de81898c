#pragma once

#include <dlfcn.h>

#include "harness.hpp"

// The drop-in is loaded privately, so that one process can time it beside the host.
namespace typeflat::bench {

inline void* in_drop_in(const char* name) {
  static void* const library = dlopen(TYPEFLAT_DROP_IN, RTLD_NOW);
  require(library != nullptr && dlsym(library, name) != nullptr, "loading the drop-in");
  return dlsym(library, name);
}

inline void succeed(int code) {
  if (code != MPI_SUCCESS) require(false, "a call that must succeed");
}

}  // namespace typeflat::bench

/// An MPI function of the drop-in or of the host.
#define MPI_OF(drop_in, name)                                                                       \
  ([](bool is_drop_in) {                                                                            \
    static const auto function = reinterpret_cast<decltype(&MPI_##name)>(in_drop_in("MPI_" #name)); \
    return is_drop_in ? function : MPI_##name;                                                      \
  }(drop_in))
