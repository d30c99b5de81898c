// The engine's own calls of the functions that the drop-in defines. These definitions are not exported, and
// lead straight to the MPI library: past the drop-in, and past tools that define PMPI_ names, as Darshan
// does.
#include <dlfcn.h>

#include "calls.h"
#include "forwarding.h"

// The engine is loaded privately, so only the libraries that it needs come after it.
static Function in_mpi_library(const char* name) { return (Function)dlsym(RTLD_NEXT, name); }

#define FORWARD(name, ...) FORWARD_NAME(PMPI_##name, in_mpi_library)
TYPEFLAT_CALLS(FORWARD)
