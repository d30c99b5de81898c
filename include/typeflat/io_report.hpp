#pragma once

#include <cstdint>

namespace typeflat {

enum class IoPath : std::uint8_t {
  Direct,    ///< Each rank accessed its own part of the file.
  TwoPhase,  ///< Data went through aggregators.
};

/// What one read or write did on this rank.
struct IoReport {
  IoPath path = IoPath::Direct;
  const char* reason = "";   ///< Why it took that path, in a few words.
  bool interleaves = false;  ///< Whether the ranks' requests in a collective call reach into each other.
  bool reused_plan = false;  ///< Whether a two-phase call needed no metadata.
  std::int64_t bytes = 0;    ///< Of the caller's data.
  std::int64_t runs = 0;     ///< About how many the request has in the file.
  std::int64_t offset = 0;   ///< Of its first byte there.
  std::int64_t span = 0;     ///< From that to its last.
  /// From 1 if it was merged with other nonblocking calls. What follows is then the work for them all.
  std::int64_t place_in_merger = 0;
  std::int64_t file_calls = 0;  ///< Contiguous reads and writes, and mapped windows.
  std::int64_t file_bytes = 0;  ///< What those covered, gaps included.
  std::int64_t mapped_windows = 0;
  std::int64_t messages = 0;           ///< Sent with data, or to have it copied in shared memory.
  std::int64_t metadata_messages = 0;  ///< Sent with a description of the request.
  std::int64_t metadata_bytes = 0;
  std::int64_t messages_between_nodes = 0;  ///< Of both kinds, in a call through several aggregators.
  std::int64_t bytes_between_nodes = 0;
  double copy_seconds = 0;
  double exchange_seconds = 0;  ///< Including the wait for other ranks.
  double io_seconds = 0;
};

}  // namespace typeflat
