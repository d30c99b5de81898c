#pragma once

#include <mpi.h>

#include <array>
#include <optional>
#include <span>
#include <string>

#include "typeflat/datatype.hpp"

namespace typeflat {

/// The first `tiles` tiles of one rank's view.
struct RankView {
  std::int64_t displacement = 0;
  Layout filetype;
  std::int64_t tiles = 1;
  std::string name{};  ///< "rank 3" if empty.
};

/// How some views cover a file. Offsets are the file's.
struct ViewReport {
  struct Overlap {
    std::int64_t offset = 0;
    std::array<std::int64_t, 2> views{};  ///< Equal if a view overlaps itself.
  };
  struct Figures {
    /// The range holds all data, and whatever lies within the bounds of every view.
    std::int64_t lower = 0;
    std::int64_t upper = 0;
    /// Overlaps and holes are exact below this. It is `upper`, unless the views have no common period and
    /// more than `max_steps` runs.
    std::int64_t checked_upper = 0;
    std::int64_t overlap_bytes = 0;  ///< A byte counts each time that it is selected again.
    std::int64_t hole_bytes = 0;     ///< Between `lower` and `checked_upper`.
    std::optional<Overlap> first_overlap;
    std::optional<std::int64_t> first_hole;
    std::int64_t shortest_run = 0;
    std::int64_t longest_run = 0;
    std::array<std::int64_t, 63> runs_by_length{};  ///< Entry k counts the runs of 2^k to 2^(k+1) - 1 bytes.
  };
  static constexpr std::int64_t max_steps = std::int64_t{1} << 26;

  Figures figures;
  std::string summary;  ///< A few lines of text.
  std::string svg;      ///< Who owns which bytes: the whole range, and a close-up of the first fault.
};

/// Regular views take about the same time at any size. Throws on a view that is out of order and has more
/// than `Layout::max_enumerated_segments` runs.
ViewReport check_views(std::span<const RankView> views);

/// The same over all ranks of `comm`. Collective: every rank gets the report, or the same Error.
ViewReport check_views(MPI_Comm comm, std::int64_t displacement, const AnyType& filetype,
                       std::int64_t tiles = 1, const std::string& name = {});

}  // namespace typeflat
