#include <cxxopts.hpp>
#include <functional>
#include <iomanip>
#include <iostream>

#include "requests.hpp"
#include "simulation.hpp"

namespace typeflat::bench::scale {
namespace {

/// ROMIO's messages can be too many to count one by one.
constexpr int sampled_ranks = 256;

cxxopts::Options grammar() {
  cxxopts::Options parser(
      "typeflat_scale",
      "A simulation: counts what one collective write would do, with typeflat's own planning\n"
      "and with ROMIO's algorithm. It sends no message and writes no file.\n");
  const auto number = [](const char* otherwise) {
    return cxxopts::value<int64_t>()->default_value(otherwise);
  };
  auto add = parser.set_width(110).add_options();
  add("shapes", "of block3d, lattice4d, interleave and map",
      cxxopts::value<std::vector<std::string>>()->default_value("block3d,lattice4d,interleave"), "NAME,...");
  add("ranks", "in all", number("131072"), "N");
  add("nodes", "which get equal blocks of ranks", number("1024"), "N");
  add("in-turn", "deal the ranks out to the nodes in turn");
  add("bytes", "of each rank, roughly", number("1048576"), "N");
  add("stripe", "Lustre's stripe size, or the block size of GPFS", number("1048576"), "BYTES");
  add("targets", "Lustre's stripe count, or 0 for GPFS", number("256"), "N");
  add("cb-nodes", "typeflat's hint, or 0", number("0"), "N");
  add("cb-buffer-size", "typeflat's hint, or 0", number("0"), "BYTES");
  add("h,help", "print this");
  return parser;
}

int number_of(const cxxopts::ParseResult& given, const char* name, int least, int most = INT32_MAX) {
  const auto value = given[name].as<int64_t>();
  if (value < least || value > most)
    detail::fail(ErrorClass::Arg, "--", name, " is ", value, ", not from ", least, " to ", most);
  return static_cast<int>(value);
}

detail::Settings machine_of(const cxxopts::ParseResult& given) {
  constexpr int most_ranks = 1 << 24;
  constexpr int most_targets = UINT16_MAX;
  const int ranks = number_of(given, "ranks", 1, most_ranks);
  const int nodes = number_of(given, "nodes", 1, ranks);
  const bool is_in_turn = given["in-turn"].as<bool>();
  std::vector<std::int32_t> labels(as_size(ranks));
  for (int rank = 0; rank < ranks; ++rank)
    labels[as_size(rank)] = is_in_turn ? rank % nodes : static_cast<int>(int64_t{rank} * nodes / ranks);
  const detail::FileSystem file_system{.is_coherent = true,
                                       .writes_behind = false,
                                       .caches_reads = false,
                                       .stripe = number_of(given, "stripe", detail::thresholds::page_size),
                                       .targets = number_of(given, "targets", 0, most_targets)};
  return detail::resolve(
      {.cb_nodes = number_of(given, "cb-nodes", 0), .cb_buffer_size = number_of(given, "cb-buffer-size", 0)},
      {}, {MPI_MODE_RDWR, file_system, true, std::make_shared<const detail::Topology>(labels)});
}

std::string in_units(int64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024; size /= 1024) ++unit;
  std::ostringstream text;
  text << std::fixed << std::setprecision(unit == 0 ? 0 : 1) << size << ' ' << units.at(unit);
  return text.str();
}

void print_table(const Counts& ours, const Counts& romio) {
  const auto line = [](const char* name, const auto& left, const auto& right) {
    std::cout << "  " << std::left << std::setw(44) << name << std::right << std::setw(12) << left
              << std::setw(16) << right << '\n';
  };
  const auto row = [&](const char* name, auto figure) {
    line(name, std::invoke(figure, ours), std::invoke(figure, romio));
  };
  const auto mean = [](int64_t bytes, int64_t messages) {
    return in_units(bytes / std::max<int64_t>(messages, 1));
  };
  line("", "typeflat", "ROMIO");
  row("aggregators", &Counts::aggregators);
  row("opens", &Counts::opens);
  row("messages between nodes, with data", [](const Counts& c) { return c.data.messages; });
  row("  their bytes", [](const Counts& c) { return in_units(c.data.bytes); });
  row("  their mean", [&](const Counts& c) { return mean(c.data.bytes, c.data.messages); });
  row("messages between nodes, with descriptions", [](const Counts& c) { return c.descriptions.messages; });
  row("  their bytes", [](const Counts& c) { return in_units(c.descriptions.bytes); });
  row("mean of both kinds", [&](const Counts& c) {
    return mean(c.data.bytes + c.descriptions.bytes, c.data.messages + c.descriptions.messages);
  });
  row("file calls", [](const Counts& c) { return c.file.calls; });
  row("stripes with two writers", [](const Counts& c) { return c.file.shared_stripes; });
  row("most targets of an aggregator", [](const Counts& c) { return c.file.most_targets; });
  row("changes of a lock's owner, at least", [](const Counts& c) { return c.file.least_lock_changes; });
  row("  if each lock covers a whole target", [](const Counts& c) { return c.file.most_lock_changes; });
  row("most memory added to a node", [](const Counts& c) { return in_units(c.node_memory); });
  row("most planning memory of a rank", [](const Counts& c) { return in_units(c.planning_memory); });
  line("most planning time of a rank, ms", 1000 * ours.planning_seconds.value_or(0), "");
}

void simulate(const cxxopts::ParseResult& given) {
  if (!given.unmatched().empty()) detail::fail(ErrorClass::Arg, '"', given.unmatched()[0], "\" is no option");
  const detail::Settings settings = machine_of(given);
  const int ranks = settings.topology->ranks();
  std::cout << "A simulation of " << ranks << " ranks on " << settings.topology->nodes()
            << " nodes, with stripes of " << in_units(settings.stripe) << " on " << settings.targets
            << " targets.\n";
  if (ranks > sampled_ranks)
    std::cout << "ROMIO's messages are scaled up from " << sampled_ranks << " ranks.\n";
  for (const std::string& shape : given["shapes"].as<std::vector<std::string>>()) {
    const Job job(requests_of(detail::normalised(shape), ranks, number_of(given, "bytes", 1)));
    const detail::Choice choice = choose_route(detail::Write, job.overview(), settings);
    std::cout << '\n'
              << shape << ", " << in_units(job.overview().bytes.value) << ": " << choice.reason << '\n';
    if (choice.route == detail::Route::TwoPhase)
      print_table(count_typeflat(job, settings), count_romio(job, settings, sampled_ranks));
  }
}

}  // namespace
}  // namespace typeflat::bench::scale

int main(int argc, char** argv) {
  using namespace typeflat::bench::scale;
  try {
    const cxxopts::ParseResult given = grammar().parse(argc, argv);
    if (given.count("help") > 0) {
      std::cout << grammar().help();
    } else {
      simulate(given);
    }
  } catch (const std::exception& error) {
    std::cerr << "typeflat_scale: " << error.what() << "; see --help\n";
    return 2;
  }
}
