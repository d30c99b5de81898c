#pragma once

#include "group.hpp"

namespace typeflat::detail {

/// What the caller asked for. Every field is 0 until a hint sets it.
struct Hints {
  enum Choice : std::uint8_t { Automatic, Enable, Disable };

  int64_t cb_nodes = 0;
  int64_t cb_buffer_size = 0;
  int64_t striping_unit = 0;
  int64_t ranks_per_node = 0;
  int64_t exchange = Automatic;
  int64_t map = Automatic;
  int64_t local = Automatic;
  int64_t exclusive = Automatic;

  /// Takes the hints that `info` holds. A bad value throws, or is ignored.
  void read(MPI_Info info, bool throws);
  void write(MPI_Info info) const;
  friend bool operator==(const Hints&, const Hints&) = default;
  /// For checking that all ranks have the same.
  [[nodiscard]] std::vector<Shared> values() const;
};

/// The value of `key`, or "".
std::string hint_in(MPI_Info info, const char* key);

/// The hints, resolved against the machine and the file system. The same on every rank.
struct Settings {
  bool is_one_node = true;
  bool is_local = true;  ///< One node, and a file system of its own.
  bool may_map = false;
  bool is_exclusive = false;  ///< Whether nobody else writes, so that a collective call may rewrite gaps.
  int64_t exchange = Hints::Automatic;
  int64_t window = 1;
  int64_t stripe = 0;
  int64_t call_cost = 0;  ///< The bytes that could be moved in the time that one more file call takes.
  std::vector<int> aggregators;
};

/// What the ranks found out about a file when they opened it.
struct Surroundings {
  bool is_local = false;
  bool can_map = false;
  int64_t stripe = 0;
  int amode = 0;
  std::vector<int> places_on_node;
};

Settings resolve(const Hints& hints, const Surroundings& surroundings);

}  // namespace typeflat::detail
