#pragma once

#include <chrono>
#include <cstdint>

namespace typeflat::pmpi {

/// Who packed, and why if it was the host.
enum class Path : std::uint8_t {
  Packed,
  ExternalForm,
  SeldomUsed,
  Device,
  Declined,
  End,
};

/// Reads `TYPEFLAT_REPORT` and `TYPEFLAT_REPORT_JSON`, before any call is served.
void read_report_settings();
/// Arranges for the report, if one was asked for, to be made in `MPI_Finalize`. Only the first call counts.
void start_report();

/// Times one pack for the report, if that was asked for.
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
