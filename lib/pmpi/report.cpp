#include "report.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "report/output.hpp"
#include "report/ranks.hpp"
#include "report/timed_call.hpp"
#include "stopwatch.hpp"

namespace typeflat::pmpi {
namespace {

struct PackingTotal {
  const char* name;
  std::atomic<std::int64_t> calls = 0;
  std::atomic<std::int64_t> bytes = 0;
  std::atomic<std::int64_t> nanoseconds = 0;
};

std::array<PackingTotal, static_cast<std::size_t>(Path::End)> totals{{
    {"typeflat: packing"},
    {"host: packing in an external32 form of its own"},
    {"host: packing of a type used too little to compile"},
    {"host: packing of what may be device memory"},
    {"host: packing with arguments that typeflat declined"},
}};

struct ReportSettings {
  /// Whose accounts a report holds.
  enum Reach : std::uint8_t { Circles, World, EachRank };

  Reach reach = Circles;
  bool prints = false;
  std::string json_path;
  std::string mistake;

  static ReportSettings in_environment() {
    const auto setting = [](const char* name) {
      const char* const value = std::getenv(name);
      return trimmed(value != nullptr ? value : "");
    };
    ReportSettings found;
    const std::string wish = normalised(setting("TYPEFLAT_REPORT"));
    const auto is_among = [&](auto... words) { return ((wish == words) || ...); };
    found.prints = is_among("1", "on", "yes", "true", "enable", "all", "world");
    if (!found.prints && !is_among("", "0", "off", "no", "false", "disable")) found.mistake = wish;
    if (wish == "all") found.reach = EachRank;
    if (wish == "world") found.reach = World;
    // The program may change its folder.
    std::error_code ignored;
    if (const std::string_view path = setting("TYPEFLAT_REPORT_JSON"); !path.empty())
      found.json_path = std::filesystem::absolute(path, ignored);
    return found;
  }
};

const ReportSettings& report_settings() {
  // Never destroyed: MPI_Finalize may be called from a handler that runs at exit.
  static const auto& settings = *new ReportSettings(ReportSettings::in_environment());
  return settings;
}

int world(int (*query)(MPI_Comm, int*)) {
  int value = 0;
  query(MPI_COMM_WORLD, &value);
  return value;
}

void save_json(const Report& report) {
  const std::string path =
      report_settings().json_path + (report.rank == 0 ? "" : '.' + std::to_string(report.rank));
  std::ofstream file(path);
  file << as_json(report) << std::flush;
  if (file.fail())
    std::fprintf(stderr, "typeflat: cannot write the report to %s: %s\n", path.c_str(), std::strerror(errno));
}

void make_report() {
  const ReportSettings& settings = report_settings();
  Report report{world(MPI_Comm_rank), world(MPI_Comm_size), own_accounts(), {}};
  for (const PackingTotal& total : totals) {
    if (total.calls > 0)
      report.accounts.packing[total.name] = {total.calls, total.bytes,
                                             static_cast<double>(total.nanoseconds) / 1e9};
  }
  report.accounts.close_for_rank();
  const bool speaks_for_others = sum_over_circles(report.accounts);
  if (report.rank != 0 && !speaks_for_others && settings.reach != ReportSettings::EachRank) return;
  report.advice = advise(report.accounts);
  if (settings.prints) std::fputs(as_text(report).c_str(), stderr);
  if (!settings.json_path.empty()) save_json(report);
}

}  // namespace

void read_report_settings() {
  const ReportSettings& settings = report_settings();
  Tick::is_enabled = settings.prints || !settings.json_path.empty();
  Stopwatch::is_enabled = Tick::is_enabled;
  OpenFile::wants_sums = Tick::is_enabled && settings.reach != ReportSettings::EachRank;
}

void start_report() {
  static std::atomic_flag has_started;
  if (has_started.test_and_set()) return;
  const ReportSettings& settings = report_settings();
  if (!settings.mistake.empty() && world(MPI_Comm_rank) == 0)
    std::fprintf(stderr, "typeflat: TYPEFLAT_REPORT is \"%s\", not 0, 1, world or all\n",
                 settings.mistake.c_str());
  if (!Tick::is_enabled) return;
  if (settings.reach == ReportSettings::World) join_circle(MPI_COMM_WORLD);
  at_finalize([] {
    Failure failure;
    failure.attempt(make_report);
    if (const auto& error = failure.error()) std::fprintf(stderr, "typeflat: no report: %s\n", error->what());
  });
}

void Tick::record(Path path, std::int64_t bytes) const {
  PackingTotal& total = totals[static_cast<std::size_t>(path)];
  ++total.calls;
  total.bytes += bytes;
  total.nanoseconds += std::chrono::nanoseconds(Clock::now() - start_).count();
}

}  // namespace typeflat::pmpi
