#pragma once

#include "setting.hpp"

namespace typeflat::test {

struct FileCall {
  enum Kind : std::uint8_t {
    Reading,
    Writing,
    Mapping,
    Locking,
    Unlocking,
    LockQuery,
    Size,
    Settle,
    Sync,
    Close
  };

  Kind kind;
  Range range{};
};

/// What becomes of one call.
enum class Outcome : std::uint8_t { Whole, Short, Failure };

/// The text of an injected failure, whose class is `NoSpace`.
inline constexpr const char* injected_cause = "an injected failure";

/// Stands between one OpenFile and its file, and must outlive it.
struct Recorder {
  FileSystem file_system = local_disk;
  bool has_locks = true;
  /// Asked before each call, when that is the last of `calls`.
  std::function<Outcome()> decide = [] { return Outcome::Whole; };
  std::vector<FileCall> calls{};  ///< Of the opening thread.
  /// If set, it takes the place of both, and may hold up the thread that asks.
  std::function<Outcome(const FileCall&)> decide_on_any_thread{};

  [[nodiscard]] OpenFile::Wrap wrap();
  [[nodiscard]] int64_t count(FileCall::Kind kind) const {
    return std::ranges::count(calls, kind, &FileCall::kind);
  }
};

}  // namespace typeflat::test
