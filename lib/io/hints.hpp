#pragma once

#include <map>

#include "group.hpp"
#include "quirks.hpp"

namespace typeflat::detail {

/// What the caller asked for. Every field is 0 until a hint sets it.
struct Hints {
  enum Choice : std::uint8_t { Automatic, Enable, Disable };

  int64_t cb_nodes = 0;
  int64_t cb_buffer_size = 0;
  int64_t striping_unit = 0;
  int64_t striping_factor = 0;
  int64_t behind_budget = 0;
  int64_t ranks_per_node = 0;
  int64_t exchange = Automatic;
  int64_t map = Automatic;
  int64_t local = Automatic;
  int64_t coherent = Automatic;
  int64_t exclusive = Automatic;

  int64_t romio_aggregators_per_node = 0;
  int64_t romio_cb_read = Automatic;
  int64_t romio_cb_write = Automatic;
  int64_t romio_ds_read = Automatic;
  int64_t romio_ds_write = Automatic;
  int64_t romio_no_indep_rw = Automatic;
  int64_t romio_synchronized_flush = Automatic;

  /// Whether some hint says how a new file is to be laid out, which only the host can do.
  int64_t shapes_new_files = 0;

  /// What every file starts with: the site's or the user's file of hints, where the host reads one.
  static Hints initial(const Quirks& quirks);
  /// Takes the hints that `info` holds. A bad value throws, or is ignored.
  void read(MPI_Info info, const Quirks& quirks);
  /// For the caller to free.
  [[nodiscard]] MPI_Info to_info(const Quirks& quirks) const;
  friend bool operator==(const Hints&, const Hints&) = default;

  /// For a reduction to tell whether all ranks have the same.
  [[nodiscard]] Alike fingerprint() const;
  /// Collective, after one has told that they do not. Each hint that differs throws, or stays as `before`.
  void reconcile(const Group& group, const Hints& before, const Quirks& quirks);
};

/// In lower case, and without spaces at its ends.
std::string normalised(std::string_view text);

/// The values in `info`, by normalised key.
std::map<std::string, std::string> texts_in(MPI_Info info);

}  // namespace typeflat::detail
