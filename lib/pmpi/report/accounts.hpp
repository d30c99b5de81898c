#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "tally.hpp"

// What the report knows. Everything here is a tally, so that the accounts of ranks can be merged.
namespace typeflat::pmpi {

using namespace detail;

struct Sum {
  int64_t calls = 0;
  int64_t bytes = 0;
  double seconds = 0;

  void merge(const Sum& other) {
    calls += other.calls;
    bytes += other.bytes;
    seconds += other.seconds;
  }
};

template <class Tally>
struct ByName {
  std::map<std::string, Tally, std::less<>> entries;

  Tally& operator[](std::string_view name) {
    const auto found = entries.find(name);
    return found != entries.end() ? found->second : entries[std::string(name)];
  }
  [[nodiscard]] Tally of(std::string_view name) const {
    const auto found = entries.find(name);
    return found != entries.end() ? found->second : Tally();
  }
  void merge(const ByName& other) {
    for (const auto& [name, tally] : other.entries) merge_into(entries[name], tally);
  }
};

Sum sum_of(const ByName<Sum>& sums);

/// The time of some ranks.
struct Seconds {
  double total = 0;
  double most = 0;  ///< On one rank.

  void merge(Seconds other) { *this = {total + other.total, std::max(most, other.most)}; }
};

/// How many runs were in calls whose mean run has each length.
struct RunLengths {
  /// Each class holds lengths below its limit, and the last has none.
  static constexpr auto limits = std::to_array<int64_t>({16, 128, 1 << 10, 8 << 10, 64 << 10, 1 << 20});
  std::array<int64_t, limits.size() + 1> runs{};

  void merge(const RunLengths& other) { std::ranges::transform(runs, other.runs, runs.begin(), std::plus()); }
};

/// What typeflat did to serve the reads and writes.
struct Work {
  Total file_calls;
  Total file_bytes;
  Total messages;
  Total messages_between_nodes;
  Total bytes_between_nodes;
  Seconds in_file_system;
  Seconds in_exchange;
  Seconds in_copying;
  auto fields() {
    return std::tie(file_calls, file_bytes, messages, messages_between_nodes, bytes_between_nodes,
                    in_file_system, in_exchange, in_copying);
  }
};

/// The reads, or the writes, that could be faster.
struct Symptoms {
  Sum small;
  /// With gaps, and over the same range as the call before.
  Sum revisits;
  /// Collective, with short runs that interleave, and kept from aggregators by a hint.
  Sum unmerged;
  /// Independent, with short runs. They interleave if the ranks' own ranges add up to more than that of all.
  Sum apart;
  Lowest apart_lower;
  Highest apart_upper;
  Total apart_ranges;
  auto fields() { return std::tie(small, revisits, unmerged, apart, apart_lower, apart_upper, apart_ranges); }
};

/// Writes that stored each run by itself, where rewriting the gaps would have been faster.
struct ExactWrites {
  enum Cause : std::uint8_t { OtherWriters, Hint, Incoherent };
  Sum sum;
  Total runs;
  Total rewrites;  ///< The file calls that would do instead.
  Highest cause{OtherWriters};
  auto fields() { return std::tie(sum, runs, rewrites, cause); }
};

struct FileAccount {
  Total ranks;
  Seconds seconds;
  ByName<Sum> calls;          ///< By MPI function.
  ByName<ByName<Sum>> paths;  ///< By path, and by the reason for it.
  RunLengths run_lengths;
  Work work;
  Symptoms reads;
  Symptoms writes;
  ExactWrites exact;
  auto fields() { return std::tie(ranks, seconds, calls, paths, run_lengths, work, reads, writes, exact); }
};

/// Beyond this many names, files share one account, so that memory stays bounded.
inline constexpr std::size_t most_accounts = 10000;
inline constexpr std::string_view other_files = "(other files)";
inline constexpr std::string_view converted_by_host = "host: I/O in a data representation of its own";

struct Accounts {
  int64_t ranks = 0;
  Seconds seconds;  ///< In MPI-IO.
  ByName<FileAccount> files;
  ByName<Sum> packing;
  auto fields() { return std::tie(ranks, seconds, files, packing); }

  FileAccount& file(std::string_view name);
  /// Fills in what follows from one rank's calls, before it is merged with others.
  void close_for_rank();
  void merge(const Accounts& other);
  /// The file that took longest comes first.
  [[nodiscard]] std::vector<std::pair<std::string, const FileAccount*>> ranked_files() const;
};

}  // namespace typeflat::pmpi
