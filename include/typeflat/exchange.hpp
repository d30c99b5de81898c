#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "typeflat/combine.hpp"
#include "typeflat/datatype.hpp"

namespace typeflat {
namespace detail::exchanging {
class Traffic;
}

/// `count` instances of `type`, `offset` bytes into a buffer, that go to or come from `rank`. Nothing moves
/// if that is `MPI_PROC_NULL`.
struct Transfer {
  int rank;
  AnyType type;
  std::int64_t count = 1;
  std::int64_t offset = 0;
  Op op = Op::Replace;  ///< How a receive combines with what is there. A send ignores it.
};

/// A plan for moving the same parts of two buffers between ranks, any number of times.
///
/// Data moves only while a rank is inside `run`, `start`, `test` or `wait`, of this plan or another. So a
/// wait may last until the rank's peers are in one of them: a peer must not first block on a message that
/// this rank sends after its wait. One thread at a time may use a plan.
class Exchange {
 public:
  /// Collective. A rank's sends to a peer match that peer's receives from it in order, and must have the same
  /// sizes. Throws on every rank if any finds an error. The datatypes may be freed afterwards.
  Exchange(MPI_Comm comm, const std::vector<Transfer>& sends, const std::vector<Transfer>& receives);
  /// For typeflat's own use.
  explicit Exchange(std::unique_ptr<detail::exchanging::Traffic> traffic);
  Exchange(Exchange&& other) noexcept;
  Exchange& operator=(Exchange&& other) noexcept;
  /// Gives up a run that is in flight, and waits until the peers know. Those that miss data then throw. The
  /// buffers must still exist.
  ~Exchange();

  /// `start` and `wait`. It allocates nothing.
  void run(const void* source, void* destination);
  /// The same within one buffer.
  void run(void* buffer) { run(buffer, buffer); }

  /// Moves what can move now. Until the run is over, the bytes that are sent must not change, and those that
  /// are received must not be used. No byte may be both. Only receives that combine may overlap; they do so
  /// in the same order in every run. A null buffer is `MPI_BOTTOM`.
  void start(const void* source, void* destination);
  void start(void* buffer) { start(buffer, buffer); }
  /// Moves what can move now, and returns whether the run is over. Then it throws as `wait` does.
  bool test();
  /// Ends the run, if there is one. Throws if this rank's buffers were bad, or those of a rank that sends to
  /// it.
  void wait();

 private:
  [[nodiscard]] detail::exchanging::Traffic& traffic() const;

  std::unique_ptr<detail::exchanging::Traffic> traffic_;
};

}  // namespace typeflat
