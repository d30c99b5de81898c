#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "output.hpp"

namespace typeflat::bench::jobs {
namespace {

using Row = std::vector<std::string>;

std::string shown(double value) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(value >= 100 ? 0 : value >= 10 ? 1 : 2) << value;
  return text.str();
}

void print(std::ostream& out, const std::vector<Row>& rows) {
  out << '\n';
  for (const Row& row : rows) {
    out << std::left << std::setw(28) << row[0] << std::right;
    for (const std::string& cell : std::span(row).subspan(1)) out << std::setw(11) << cell;
    out << '\n';
  }
}

/// A row for each job, and a column for each method that ran any.
std::vector<Row> grid(const char* title, const Options& options, const std::vector<Result>& results,
                      const std::function<std::string(const Score&)>& cell) {
  std::vector<Row> rows{{title}};
  for (const Result& result : results) rows.push_back({result.job->table + '/' + result.job->name});
  for (const Method& method : options.methods) {
    Row column{method.name};
    for (const Result& result : results) {
      const auto score = std::ranges::find(result.scores, &method, &Score::method);
      column.push_back(score == result.scores.end() ? "-" : cell(*score));
    }
    if (std::ranges::count(column, "-") == std::ssize(results)) continue;
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(column[i]);
  }
  return rows;
}

std::vector<Row> times(const char* title, const Options& options, const std::vector<Result>& results,
                       Seconds seconds) {
  std::vector<Row> rows = grid(title, options, results, [&](const Score& score) -> std::string {
    if (!score.is_right) return "WRONG";
    const std::string mark = std::ssize(score.*seconds) < options.repeats ? "~" : "";
    return mark + shown(1e3 * median(score.*seconds));
  });
  rows[0].emplace_back("gain");
  double logarithms = 0;
  int gains = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::optional<double> ratio = gain(results[i], seconds);
    rows[i + 1].push_back(ratio ? shown(*ratio) : "-");
    logarithms += std::log(ratio.value_or(1));
    gains += ratio ? 1 : 0;
  }
  if (gains > 1) {
    Row& mean = rows.emplace_back(rows[0].size());
    mean.front() = "geometric mean";
    mean.back() = shown(std::exp(logarithms / gains));
  }
  return rows;
}

}  // namespace

std::optional<double> gain(const Result& result, Seconds seconds) {
  std::optional<double> ours;
  std::optional<double> theirs;
  for (const Score& score : result.scores) {
    if (!score.is_right || score.method->is_baseline) continue;
    const double time = median(score.*seconds);
    if (score.method->interface == Interface::DropIn) ours = time;
    if (score.method->interface == Interface::Host) theirs = std::min(time, theirs.value_or(time));
  }
  if (!ours || !theirs) return std::nullopt;
  return *theirs / *ours;
}

std::string outcome_of(const Result& result) {
  std::string wrong;
  for (const Score& score : result.scores) {
    if (!score.is_right) wrong += ' ' + score.method->name;
  }
  std::string text = wrong.empty() ? "checked" : "WRONG:" + wrong;
  const std::optional<double> writing = gain(result, &Score::write_seconds);
  const std::optional<double> reading = gain(result, &Score::read_seconds);
  if (writing && reading) text += "; gain " + shown(*writing) + " writing, " + shown(*reading) + " reading";
  return text;
}

void print_tables(std::ostream& out, const Options& options, const Place& place,
                  const std::vector<Result>& results) {
  out << place.mpi << " with " << place.mpi_io << " on " << place.file_system << "; ranks: " << place.ranks
      << ", nodes: " << place.nodes << ", seed: " << options.seed << ", repeats: " << options.repeats << '\n'
      << "Times are medians, and ~ marks fewer runs. A gain is drop_in's over the best of host, tuned and "
         "routed.\n";
  if (const std::string hints = setting("TYPEFLAT_HINTS", ""); !hints.empty())
    out << "TYPEFLAT_HINTS is " << hints << '\n';
  print(out, times("write, ms", options, results, &Score::write_seconds));
  print(out, times("read, ms", options, results, &Score::read_seconds));
  print(out, grid("extra memory a rank, MiB", options, results,
                  [](const Score& score) { return shown(score.added_memory / mib); }));
}

}  // namespace typeflat::bench::jobs
