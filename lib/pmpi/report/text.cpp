#include <iomanip>

#include "output.hpp"

namespace typeflat::pmpi {
namespace {

/// The rest are summed in a line, and are in the JSON.
constexpr std::size_t most_files_shown = 8;

void print_heading(std::ostream& out) {
  out << std::setw(10) << "calls" << std::setw(16) << "bytes" << std::setw(12) << "seconds" << '\n';
}

void print_row(std::ostream& out, const Sum& sum, const std::string& label) {
  out << std::setw(10) << sum.calls << std::setw(16) << sum.bytes << std::setw(12) << sum.seconds << "  "
      << label << '\n';
}

std::string counted(int64_t count, const char* noun) {
  return grouped(count) + ' ' + noun + (count == 1 ? "" : "s");
}

void print_seconds(std::ostream& out, const Seconds& seconds, int64_t ranks) {
  out << seconds.total << " s";
  if (ranks > 1) out << " over " << counted(ranks, "rank") << ", at most " << seconds.most << " s on one";
  out << '\n';
}

void print_runs(std::ostream& out, const RunLengths& lengths) {
  const char* lead = "  runs: ";
  for (std::size_t i = 0; i < lengths.runs.size(); ++i) {
    if (lengths.runs[i] == 0) continue;
    const bool is_last = i == RunLengths::limits.size();
    out << std::exchange(lead, "; ") << grouped(lengths.runs[i]) << (is_last ? " of at least " : " under ")
        << grouped(RunLengths::limits[is_last ? i - 1 : i]) << " bytes";
  }
  out << '\n';
}

void print_work(std::ostream& out, const Work& work) {
  out << "  file system: " << work.in_file_system.total << " s in " << counted(work.file_calls.value, "call")
      << " of " << grouped(work.file_bytes.value) << " bytes; copying: " << work.in_copying.total << " s\n"
      << "  other ranks: " << work.in_exchange.total << " s with waiting, "
      << counted(work.messages.value, "message");
  if (work.messages_between_nodes.value > 0) {
    out << "; between nodes " << grouped(work.messages_between_nodes.value) << " of "
        << grouped(work.bytes_between_nodes.value) << " bytes";
  }
  out << '\n';
}

void print_file(std::ostream& out, const std::string& name, const FileAccount& file) {
  out << '\n' << in_quotes(name) << ": ";
  print_seconds(out, file.seconds, file.ranks.value);
  print_heading(out);
  for (const auto& [function, sum] : file.calls.entries) print_row(out, sum, function);
  if (!file.paths.entries.empty()) out << "  by path:\n";
  for (const auto& [path, reasons] : file.paths.entries) {
    for (const auto& [reason, sum] : reasons.entries) {
      // A reason may quote a file's name.
      const std::string escaped = in_quotes(reason);
      print_row(out, sum, reason.empty() ? path : path + ": " + escaped.substr(1, escaped.size() - 2));
    }
  }
  if (std::ranges::max(file.run_lengths.runs) == 0) return;
  print_runs(out, file.run_lengths);
  print_work(out, file.work);
}

void print_files(std::ostream& out, const Accounts& accounts) {
  const auto files = accounts.ranked_files();
  out << "MPI-IO on " << counted(std::ssize(files), "file") << ": ";
  print_seconds(out, accounts.seconds, accounts.ranks);
  FileAccount rest;
  for (std::size_t shown = 0; const auto& [name, file] : files) {
    if (shown++ < most_files_shown) {
      print_file(out, name, *file);
    } else {
      rest.calls.merge(file->calls);
    }
  }
  if (files.size() <= most_files_shown) return;
  out << '\n' << counted(static_cast<int64_t>(files.size() - most_files_shown), "more file") << ":\n";
  print_heading(out);
  for (const auto& [function, sum] : rest.calls.entries) print_row(out, sum, function);
}

void print_advice(std::ostream& out, const std::vector<Advice>& all) {
  out << "\nWhat would help:" << (all.empty() ? " nothing that typeflat can see.\n" : "\n");
  for (const Advice& advice : all) {
    out << "- " << (advice.files.empty() ? "All files" : in_quotes(advice.files.front()));
    if (advice.files.size() > 1) out << " and " << counted(std::ssize(advice.files) - 1, "more file");
    out << ", " << advice.seconds << " s. " << advice.text << '\n';
  }
}

}  // namespace

std::string grouped(int64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string as_text(const Report& report) {
  const Accounts& accounts = report.accounts;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::fixed << "typeflat report for rank " << report.rank << " of " << report.world_size;
  if (accounts.ranks > 1) out << ", summed with " << counted(accounts.ranks - 1, "more rank");
  out << '\n';
  const bool has_files = !accounts.files.entries.empty();
  if (has_files) print_files(out, accounts);
  if (!accounts.packing.entries.empty()) {
    out << "\nPacking:\n";
    print_heading(out);
    for (const auto& [path, sum] : accounts.packing.entries) print_row(out, sum, path);
  }
  if (has_files) print_advice(out, report.advice);
  return out.str();
}

}  // namespace typeflat::pmpi
