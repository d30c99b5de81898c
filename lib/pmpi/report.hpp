#pragma once

#include <chrono>
#include <cstdint>

namespace typeflat::pmpi {

/// Who served a call, and why if it was the host.
enum class Path : std::uint8_t {
  TwoPhaseWrite,
  TwoPhaseRead,
  DirectWrite,
  DirectRead,
  Packed,
  NotOpened,
  Representation,
  ExternalForm,
  SeldomUsed,
  Device,
  Declined,
  End,
};

/// Reads `TYPEFLAT_REPORT`, and arranges for the summary to be printed in `MPI_Finalize`.
void start_report();

/// Times one call for the summary, if that was asked for.
class Tick {
 public:
  static inline bool is_enabled = false;

  void count(Path path, std::int64_t bytes) const {
    if (is_enabled) record(path, bytes);
  }

 private:
  using Clock = std::chrono::steady_clock;
  void record(Path path, std::int64_t bytes) const;

  Clock::time_point start_ = is_enabled ? Clock::now() : Clock::time_point();
};

}  // namespace typeflat::pmpi
