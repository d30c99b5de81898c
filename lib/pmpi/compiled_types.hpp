#pragma once

#include <chrono>
#include <optional>

#include "host.hpp"

// Compiling a type costs as much as many packs. A part of the time that the host spends on a type is
// therefore put by, and the type is compiled once that covers the cost.
namespace typeflat::pmpi {

/// Nanoseconds put by for compiling one type.
struct Savings {
  float held = 0;
  float wanted = 0;   ///< The least that compiling is known to need.
  unsigned uses = 0;  ///< Left to the host.
};

/// What one thread knows of a datatype handle.
struct KnownType {
  MPI_Datatype handle;
  std::uint64_t generation = 0;  ///< Of `size` and `layout`.
  int64_t size = 0;
  const Layout* layout = nullptr;  ///< Null until it is compiled.
  Savings savings{};
  std::optional<bool> has_one_external_form{};  ///< Of `layout`, once it was needed.
};

/// Valid until this thread's next call here.
KnownType& know(MPI_Datatype type);

/// Counts a call that moves `bytes`, and compiles the type if that is now paid for. Returns for how many
/// calls the host's time in this one is to be saved: none, if reading the clock would show.
unsigned use(KnownType& known, int64_t bytes);
/// Whatever it costs. It leaves a type alone that is not committed, or cannot be compiled.
void compile(KnownType& known);
void save(MPI_Datatype type, std::chrono::nanoseconds hosts_time);

/// Starts the savings again.
void forget_uses(MPI_Datatype type);

/// Hosts reuse a freed handle at once. A type is committed before it is packed, which starts its savings
/// again.
int commit_type(decltype(&PMPI_Type_commit) host, MPI_Datatype* type);

}  // namespace typeflat::pmpi
