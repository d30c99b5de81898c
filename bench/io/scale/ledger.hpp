#pragma once

#include "schedule/schedule.hpp"
#include "simulation.hpp"

namespace typeflat::bench::scale {

/// Who writes which stripe when.
class Ledger {
 public:
  /// A file whose targets are not known counts as one.
  explicit Ledger(const detail::Settings& settings);

  /// One file call.
  void write(detail::Range range, detail::Schedule::Place writer, int64_t round);
  [[nodiscard]] FileUse total();

 private:
  struct Visit {
    int64_t stripe;
    int64_t round;
    detail::Schedule::Place writer;
  };

  int64_t stripe_;
  int64_t calls_ = 0;
  std::vector<std::vector<Visit>> targets_;
};

}  // namespace typeflat::bench::scale
