#pragma once

#include "host.hpp"

// Compiling a type costs as much as several packs, so it waits until the type has proved worth it.
namespace typeflat::pmpi {

/// What one thread knows of a datatype handle.
struct KnownType {
  MPI_Datatype handle;
  unsigned uses;
  std::uint64_t generation;  ///< Of `size` and `layout`.
  int64_t size;
  const Layout* layout;  ///< Null until it is compiled.
};

/// Valid until this thread's next call here.
KnownType& know(MPI_Datatype type);
/// Counts a use for `count` instances, and compiles the type if that now pays.
void use(KnownType& known, int64_t count);

/// Starts the count of uses again.
void forget_uses(MPI_Datatype type);

/// Hosts reuse a freed handle at once. A type is committed before it is packed, which starts its count again.
int commit_type(decltype(&PMPI_Type_commit) host, MPI_Datatype* type);

}  // namespace typeflat::pmpi
