#include "advice.hpp"

#include <functional>

#include "output.hpp"

namespace typeflat::pmpi {
namespace {

/// Advice is given only about calls that take this part of the time of their file's reads and writes.
constexpr double least_share = 0.2;
/// Opening, closing or syncing must take this part of all the time.
constexpr double least_share_of_upkeep = 0.4;
/// A rank's calls of one kind, below which fewer would not matter.
constexpr int64_t many_calls = 16;
/// Ranks interleave if a byte is in this many of their ranges, on average.
constexpr double least_overlap = 1.5;

/// One cause of slowness.
struct Rule {
  std::string kind;
  /// The seconds that it concerns in a file, or 0 if the file does not suffer from it.
  std::function<double(const FileAccount&)> seconds;
  std::function<std::string(const FileAccount&)> text;
};

double seconds_if(bool applies, const Sum& sum) { return applies ? sum.seconds : 0; }

bool are_many(const Sum& sum, int64_t ranks) { return sum.calls >= many_calls * ranks; }

bool ranks_interleave(const Symptoms& symptoms) {
  if (symptoms.apart.calls == 0) return false;
  const auto range = static_cast<double>(symptoms.apart_upper.value - symptoms.apart_lower.value);
  return static_cast<double>(symptoms.apart_ranges.value) >= least_overlap * range;
}

void add_rules_for(const std::string& verb, Symptoms FileAccount::* flow, std::vector<Rule>& rules) {
  const auto counted = [verb](const Sum& sum, const char* adjective) {
    return grouped(sum.calls) + adjective + verb + (sum.calls == 1 ? "" : "s");
  };
  rules.push_back(
      {"collective_" + verb + 's',
       [=](const FileAccount& file) { return seconds_if(ranks_interleave(file.*flow), (file.*flow).apart); },
       [=](const FileAccount& file) {
         return counted((file.*flow).apart, " independent ") +
                " of different ranks interleave: make them collective (MPI_File_" + verb +
                "_all; in HDF5, H5FD_MPIO_COLLECTIVE).";
       }});
  rules.push_back(
      {"one_pass_" + verb + 's', [=](const FileAccount& file) { return (file.*flow).revisits.seconds; },
       [=](const FileAccount& file) {
         return counted((file.*flow).revisits, " ") +
                " with gaps passed over the same range as the call before: move those pieces in one "
                "call, through one view (in PnetCDF, by nonblocking calls and one wait).";
       }});
  rules.push_back({"larger_" + verb + 's',
                   [=](const FileAccount& file) {
                     return seconds_if(are_many((file.*flow).small, file.ranks.value), (file.*flow).small);
                   },
                   [=](const FileAccount& file) {
                     const Sum& small = (file.*flow).small;
                     return counted(small, " ") + " moved only " + grouped(small.bytes / small.calls) +
                            " bytes each, on average: move many pieces in one call, through one view.";
                   }});
  rules.push_back(
      {"exchange_" + verb + 's', [=](const FileAccount& file) { return (file.*flow).unmerged.seconds; },
       [=](const FileAccount& file) {
         return "A hint kept " + counted((file.*flow).unmerged, " collective ") +
                " of short, interleaved runs from being merged: remove typeflat_exchange=disable or "
                "romio_cb_" +
                verb + "=disable.";
       }});
}

std::string about_exact_writes(const FileAccount& file) {
  const std::string gain = " would turn " + grouped(file.exact.runs.value) +
                           " writes of single runs into about " + grouped(file.exact.rewrites.value) + '.';
  const std::string condition = "If nothing writes this file meanwhile, other than through typeflat, ";
  switch (file.exact.cause.value) {
    case ExactWrites::Hint:
      return condition + "typeflat_exclusive=enable, in place of the hint that forbids rewriting," + gain;
    case ExactWrites::Incoherent:
      return condition +
             "and this file system's locks reach every node and its reads are never stale, "
             "TYPEFLAT_HINTS=typeflat_coherent=enable,typeflat_exclusive=enable" +
             gain;
    default: return condition + "MPI_MODE_UNIQUE_OPEN or TYPEFLAT_HINTS=typeflat_exclusive=enable" + gain;
  }
}

double seconds_in_transfers(const FileAccount& file) {
  double seconds = 0;
  for (const auto& [path, reasons] : file.paths.entries) seconds += sum_of(reasons).seconds;
  return seconds;
}

double seconds_in_syncs(const FileAccount& file) {
  const Sum syncs = file.calls.of("MPI_File_sync");
  const bool dominate = syncs.seconds >= least_share_of_upkeep * file.seconds.total;
  return seconds_if(dominate && are_many(syncs, file.ranks.value), syncs);
}

std::vector<Rule> all_rules() {
  std::vector<Rule> rules{
      {"rewrite_gaps", [](const FileAccount& file) { return file.exact.sum.seconds; }, about_exact_writes},
      {"fewer_syncs", seconds_in_syncs,
       [](const FileAccount& file) {
         return grouped(file.calls.of("MPI_File_sync").calls) +
                " calls of MPI_File_sync each waited for storage: sync only where the data must be safe or "
                "seen.";
       }},
      {"native_view",
       [](const FileAccount& file) { return sum_of(file.paths.of(converted_by_host)).seconds; },
       [](const FileAccount& /*file*/) {
         return std::string(
             "The host converted this data. typeflat serves \"native\" views, and external32 views "
             "whose etype and filetype keep their size, such as MPI_INT64_T or MPI_DOUBLE.");
       }}};
  add_rules_for("write", &FileAccount::writes, rules);
  add_rules_for("read", &FileAccount::reads, rules);
  return rules;
}

void add_advice_on_opens(const Accounts& accounts, std::vector<Advice>& all) {
  Sum opens;
  for (const auto& [name, file] : accounts.files.entries) {
    opens.merge(file.calls.of("MPI_File_open"));
    opens.seconds += file.calls.of("MPI_File_close").seconds;
  }
  if (!are_many(opens, accounts.ranks) || opens.seconds < least_share_of_upkeep * accounts.seconds.total)
    return;
  all.push_back({"fewer_opens",
                 "A rank opened and closed files " + grouped(opens.calls / accounts.ranks) +
                     " times, and moved little each time: keep files open, or put the data in fewer files.",
                 opens.seconds,
                 {}});
}

}  // namespace

std::vector<Advice> advise(const Accounts& accounts) {
  std::vector<Advice> all;
  const auto files = accounts.ranked_files();
  for (const Rule& rule : all_rules()) {
    Advice advice{rule.kind, "", 0, {}};
    FileAccount together;
    for (const auto& [name, file] : files) {
      const double seconds = rule.seconds(*file);
      if (seconds <= least_share * seconds_in_transfers(*file)) continue;
      advice.seconds += seconds;
      advice.files.push_back(name);
      merge_into(together, *file);
    }
    if (advice.files.empty()) continue;
    advice.text = rule.text(together);
    all.push_back(std::move(advice));
  }
  add_advice_on_opens(accounts, all);
  std::ranges::stable_sort(all, std::greater(), &Advice::seconds);
  return all;
}

}  // namespace typeflat::pmpi
