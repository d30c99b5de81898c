#pragma once

#include <span>

#include "node.hpp"

namespace typeflat::detail {

/// The ranks whose bytes make up one pattern. Its packed form repeats after `period` bytes, in which each
/// member has one run. A period of 0 stands for one rank with a pattern of its own.
struct Supplier {
  struct Member {
    int rank;
    int64_t phase = 0;
    int64_t run = 0;
  };

  int64_t period = 0;
  std::vector<Member> members;
};

/// Merges the requests of a node's ranks while they are the same loops around runs that lie side by side, as
/// for the blocks of an array or a fine interleave. The result is as compact as each of them.
class Bundle {
 public:
  Bundle(int rank, const Placed& request);

  /// Returns false, and changes nothing, unless `request` fits behind those before.
  bool add(int rank, const Placed& request);

  [[nodiscard]] Placed pattern() const;
  [[nodiscard]] Supplier supplier() const;

 private:
  Placed first_;
  /// How far from the first run's start the last may end, so that no loop overlaps itself.
  int64_t room_ = 0;
  std::vector<Placed> runs_;
  Supplier supplier_;
};

}  // namespace typeflat::detail
