#pragma once

#include <map>

#include "group.hpp"
#include "hint_rules.hpp"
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
  /// A bit for each hint that the environment has set, and that the program cannot change.
  int64_t fixed = 0;

  /// The hints of a file that is being opened: `TYPEFLAT_HINTS` over `info`, over the host's file of hints.
  /// Throws if they tell the drop-in to leave the file to the host.
  static Hints at_open(const std::string& path, MPI_Info info, const Quirks& quirks);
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

class OwnedInfo {
 public:
  explicit OwnedInfo(MPI_Info info) : info_(info) {}
  OwnedInfo(OwnedInfo&& other) noexcept : info_(std::exchange(other.info_, MPI_INFO_NULL)) {}
  OwnedInfo& operator=(OwnedInfo&&) = delete;
  ~OwnedInfo() {
    if (info_ != MPI_INFO_NULL) MPI_Info_free(&info_);
  }
  [[nodiscard]] MPI_Info get() const { return info_; }

 private:
  MPI_Info info_;
};

/// The hints with which the host is to open a file: the program's, and over them those of `TYPEFLAT_HINTS`.
class HostHints {
 public:
  HostHints(const std::string& path, MPI_Info info);
  [[nodiscard]] MPI_Info get() const { return merged_ ? merged_->get() : given_; }

 private:
  MPI_Info given_;
  std::optional<OwnedInfo> merged_;
};

/// The rules in `TYPEFLAT_HINTS`. The first rank says once what is wrong with any that it leaves out.
std::vector<HintRule> rules_in_environment();

/// The values in `info`, by normalised key.
std::map<std::string, std::string> texts_in(MPI_Info info);

}  // namespace typeflat::detail
