#include "transfers.hpp"

#include "choose/choose.hpp"

namespace typeflat::pmpi {
namespace {

/// Rewriting is advised where the costs of the file system promise at least this gain.
constexpr double least_gain_of_rewriting = 2;
/// A write that took this many file calls for each window cannot have rewritten its gaps.
constexpr int64_t least_exact_calls = 4;

/// Whether `size` bytes take less time than the file call that moves them.
bool is_short(int64_t size, Flow flow, const Settings& settings) {
  return static_cast<double>(size) * settings.storage.byte[flow] < settings.storage.call[flow];
}

void enter_work(Work& work, const IoReport& report) {
  merge_into(work, {{report.file_calls},
                    {report.file_bytes},
                    {report.messages + report.metadata_messages},
                    {report.messages_between_nodes},
                    {report.bytes_between_nodes},
                    {report.io_seconds},
                    {report.exchange_seconds},
                    {report.copy_seconds}});
}

void enter_exact_write(ExactWrites& exact, const Started& started, const IoReport& report, const Sum& sum) {
  const Settings& settings = started.settings;
  const int64_t windows = divide_up(report.span, settings.window);
  const bool was_exact = report.mapped_windows > 0 || report.file_calls > least_exact_calls * windows;
  if (!was_exact || settings.widest_sieve_alone == INT64_MAX) return;
  const Load load{sum.bytes, report.runs, report.span};
  const double rewriting = estimate(Write, load, INT64_MAX, settings).least();
  if (least_gain_of_rewriting * rewriting > estimate(Write, load, 0, settings).least()) return;
  const auto cause = started.forbids_rewriting ? ExactWrites::Hint : ExactWrites::OtherWriters;
  merge_into(exact,
             {sum, {report.runs}, {windows}, {settings.is_coherent ? cause : ExactWrites::Incoherent}});
}

/// Whether `range` lies mostly over `before`, and is not the same data again.
bool revisits(Range range, Range before) {
  const int64_t shared = std::min(range.upper, before.upper) - std::max(range.lower, before.lower);
  return range.lower != before.lower && shared > range.size() / 2;
}

}  // namespace

void enter_transfer(const Started& started, const Transferred& done) {
  Opened& opened = *started.opened;
  FileAccount& account = *opened.account;
  const Call& call = started.call;
  const Settings& settings = started.settings;
  const IoReport& report = done.report;
  const Sum sum{1, done.bytes_in_file, started.seconds};
  account.calls[started.function].bytes += sum.bytes;
  const bool is_direct = report.path == IoPath::Direct;
  constexpr std::array direct{"typeflat: direct reads", "typeflat: direct writes"};
  constexpr std::array two_phase{"typeflat: two-phase reads", "typeflat: two-phase writes"};
  account.paths[(is_direct ? direct : two_phase)[call.flow]][report.reason].merge(sum);
  if (report.place_in_merger <= 1) enter_work(account.work, report);
  if (report.runs == 0 || sum.bytes == 0) return;

  const int64_t run = sum.bytes / report.runs;
  const auto& limits = RunLengths::limits;
  account.run_lengths.runs[as_size(std::ranges::upper_bound(limits, run) - limits.begin())] += report.runs;
  // Merging has done what the advice would be.
  if (report.place_in_merger > 0) return;
  Symptoms& symptoms = call.flow == Write ? account.writes : account.reads;
  if (is_short(sum.bytes, call.flow, settings)) symptoms.small.merge(sum);

  const Range range{report.offset, report.offset + report.span};
  const bool has_short_runs = report.runs > 1 && is_short(run, call.flow, settings);
  const Range before = std::exchange(opened.latest[call.flow], has_short_runs ? range : Range());
  if (!has_short_runs) return;
  if (revisits(range, before)) symptoms.revisits.merge(sum);
  if (call.flow == Write) enter_exact_write(account.exact, started, report, sum);
  // Ranks read a page cache side by side as fast as they could exchange.
  if (!is_direct || (call.flow == Read && settings.is_local)) return;
  if (report.interleaves && settings.exchange[call.flow] == Hints::Disable) symptoms.unmerged.merge(sum);
  if (call.scope == Scope::Together) return;
  symptoms.apart.merge(sum);
  symptoms.apart_lower.merge({range.lower});
  symptoms.apart_upper.merge({range.upper});
}

}  // namespace typeflat::pmpi
