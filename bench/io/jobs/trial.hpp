#pragma once

#include "options.hpp"
#include "place.hpp"

namespace typeflat::bench::jobs {

struct Facts {
  int64_t bytes;  ///< Of all ranks, in one file.
  int64_t file_size;
  int64_t calls;      ///< The reads or writes of a rank.
  int64_t most_runs;  ///< Of any rank.
  int files;
  Form form;
  bool is_routable;

  [[nodiscard]] bool has_gaps() const { return bytes < file_size; }
};

struct Outcome {
  double write_seconds = 0;
  double read_seconds = 0;
  double added_memory = 0;  ///< The most bytes on any rank.
  bool is_right = true;

  [[nodiscard]] double seconds() const { return write_seconds + read_seconds; }
};

/// A job with its data, ready for any method. Everything here is collective.
class Trial {
 public:
  Trial(Job job, const Options& options, ScratchFolder& folder);

  [[nodiscard]] const Facts& facts() const { return facts_; }
  /// Writes, reads back and checks. Measuring memory disturbs the times.
  Outcome run(const Method& method, bool measures_memory);

 private:
  using Paths = std::vector<std::string>;

  /// Plays a job once, so that its method has prepared what it may keep.
  void rehearse(const Part& part, const Method& method, Direction direction, const Paths& paths);
  void play(const Part& part, const Method& method, Direction direction, const Paths& paths);
  [[nodiscard]] bool holds_the_job(const std::string& path, int file, const Method& method) const;

  Job job_;
  bool syncs_;
  ScratchFolder& folder_;
  Facts facts_{};
  bool is_existing_ = false;
  bool is_uncached_ = false;
  List checked_regions_;
  Bytes written_;
  Bytes expected_;
  Bytes found_;
};

}  // namespace typeflat::bench::jobs
