#include "report.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "host.hpp"

namespace typeflat::pmpi {
namespace {

struct Total {
  const char* name;
  std::atomic<std::int64_t> calls = 0;
  std::atomic<std::int64_t> bytes = 0;
  std::atomic<std::int64_t> nanoseconds = 0;
};

std::array<Total, static_cast<std::size_t>(Path::End)> totals{{
    {"typeflat: two-phase writes"},
    {"typeflat: two-phase reads"},
    {"typeflat: direct writes"},
    {"typeflat: direct reads"},
    {"typeflat: packing"},
    {"host: I/O on a file that typeflat could not open"},
    {"host: I/O in a data representation of its own"},
    {"host: packing in an external32 form of its own"},
    {"host: packing of a type used too little to compile"},
    {"host: packing of what may be device memory"},
    {"host: packing with arguments that typeflat declined"},
}};

int world(int (*query)(MPI_Comm, int*)) {
  int value = 0;
  query(MPI_COMM_WORLD, &value);
  return value;
}

/// Ranks are not summed, since some may run without the drop-in.
void print_report() {
  std::ostringstream text;
  text << "typeflat report for rank " << world(MPI_Comm_rank) << " of " << world(MPI_Comm_size) << '\n'
       << std::setw(10) << "calls" << std::setw(16) << "bytes" << std::setw(12) << "seconds" << "  path\n";
  for (const Total& total : totals) {
    if (total.calls == 0) continue;
    text << std::setw(10) << total.calls << std::setw(16) << total.bytes << std::setw(12) << std::fixed
         << static_cast<double>(total.nanoseconds) / 1e9 << "  " << total.name << '\n';
  }
  std::fputs(text.str().c_str(), stderr);
}

}  // namespace

void start_report() {
  const char* const setting = std::getenv("TYPEFLAT_REPORT");
  const std::string_view wish = setting != nullptr ? setting : "";
  if (Tick::is_enabled || (wish != "all" && (wish != "1" || world(MPI_Comm_rank) != 0))) return;
  Tick::is_enabled = true;
  detail::at_finalize(print_report);
}

void Tick::record(Path path, std::int64_t bytes) const {
  Total& total = totals[static_cast<std::size_t>(path)];
  ++total.calls;
  total.bytes += bytes;
  total.nanoseconds += std::chrono::nanoseconds(Clock::now() - start_).count();
}

}  // namespace typeflat::pmpi
