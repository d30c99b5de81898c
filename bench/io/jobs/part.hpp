#pragma once

#include <optional>
#include <variant>

#include "routing.hpp"

// A job as data, which every method plays and the checks read.
namespace typeflat::bench::jobs {

enum class Direction : std::uint8_t { Write, Read };
enum class Form : std::uint8_t { Collective, Independent, Nonblocking };

struct View {
  int64_t displacement = 0;
  MPI_Datatype etype = MPI_BYTE;
  MPI_Datatype filetype = MPI_BYTE;
};

/// One read or write through the latest view.
struct Transfer {
  int64_t offset;  ///< In etypes.
  int64_t memory_offset;
  int count;
  MPI_Datatype type;
};

/// What a method derives from a map, and may keep for the next file.
struct Prepared {
  std::optional<Routing> routing;
  std::optional<Layout> request;
};

/// Variables that follow each other in memory and in the file, and share a map in no order. Each method moves
/// them as it best can.
struct Scatter {
  List map;  ///< Bytes of a variable in the file, in the order of memory.
  MPI_Datatype element;
  int variables;
  int64_t variable_size;
  int64_t memory_offset;
  std::shared_ptr<Prepared> kept{};

  [[nodiscard]] std::shared_ptr<Prepared> prepared() const {
    return kept ? kept : std::make_shared<Prepared>();
  }
};

using Step = std::variant<View, Transfer, Scatter>;

/// What one rank does with each file of a job.
struct Part {
  std::vector<Step> steps;
  Form form = Form::Collective;
  int files = 1;
  int64_t memory_size = 0;    ///< For one file.
  int64_t existing_size = 0;  ///< Above 0 if the job updates a file.
  bool is_uncached = false;   ///< Always read from storage.
  bool is_sparse = false;     ///< Too large to fill, or to check whole.
  bool is_routable = false;   ///< Only Scatters, whose maps deal out all elements singly.
  bool is_second = false;     ///< Played once before it is timed, with other files if it writes.
};

/// Where the data of one step lies.
struct Placement {
  Layout memory;
  int64_t memory_offset;
  List runs;  ///< In the file.
};

Placement placement_of(const View& view, const Transfer& transfer);
Placement placement_of(const Scatter& scatter);
std::vector<Placement> placements_of(const Part& part);

int size_of(MPI_Datatype type);
int64_t total_length(const List& runs);

/// Collective.
int64_t over_ranks(MPI_Op operation, int64_t value);

}  // namespace typeflat::bench::jobs
