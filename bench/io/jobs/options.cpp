#include "options.hpp"

#include <cxxopts.hpp>
#include <iomanip>
#include <regex>

namespace typeflat::bench::jobs {
namespace {

cxxopts::Options grammar() {
  cxxopts::Options parser(
      "typeflat-bench",
      "Times whole I/O jobs in FOLDER, from before open to after close, with and without typeflat.\n"
      "Start it with mpiexec. Each job is written, read back by a rank of the other half, and checked.\n");
  const auto text = [](const char* otherwise) {
    return cxxopts::value<std::string>()->default_value(otherwise);
  };
  auto add = parser.set_width(110).custom_help("FOLDER [OPTION...]").positional_help("").add_options();
  add("folder", "", cxxopts::value<std::string>());
  add("filter", "run the jobs whose TABLE/NAME has a match; . for all", text("everyday"), "REGEX");
  add("methods", "compare only these", cxxopts::value<std::vector<std::string>>(), "NAME,...");
  add("seed", "draws the sizes and strides", cxxopts::value<int64_t>()->default_value("1"), "N");
  add("repeats", "timed runs after one to warm up; a very slow method runs once",
      cxxopts::value<int>()->default_value("5"), "N");
  add("seconds", "stop repeating a job once it has taken this long",
      cxxopts::value<double>()->default_value("20"), "S");
  add("sync", "call MPI_File_sync before closing a written file");
  add("uncached", "drop the file from every rank's page cache before reading");
  add("existing", "overwrite an existing file where a job would make a new one");
  add("hints", "for drop_in, file and unique", cxxopts::value<std::string>(), "KEY=VALUE,...");
  add("json", "also write the results there", cxxopts::value<std::string>(), "FILE");
  add("label", "tells this place from others in the JSON", cxxopts::value<std::string>(), "TEXT");
  add("h,help", "print this");
  parser.parse_positional("folder");
  return parser;
}

Hints split_hints(const std::string& text) {
  Hints hints;
  std::istringstream pairs(text);
  for (std::string pair; std::getline(pairs, pair, ',');) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == pair.size())
      throw std::invalid_argument("a hint must be KEY=VALUE, not '" + pair + "'");
    hints.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return hints;
}

void keep_named(std::vector<Method>& methods, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(methods, name, &Method::name) == 0)
      throw std::invalid_argument("no method is called '" + name + "'");
  }
  std::erase_if(methods, [&](const Method& method) { return std::ranges::count(names, method.name) == 0; });
}

Options interpret(const cxxopts::ParseResult& given) {
  if (given.count("folder") == 0 || !given.unmatched().empty())
    throw std::invalid_argument("give one folder");
  const auto text = [&](const char* name) {
    return given.count(name) > 0 ? given[name].as<std::string>() : "";
  };
  Options options{.folder = text("folder"),
                  .json = text("json"),
                  .label = text("label"),
                  .hints = text("hints"),
                  .seed = given["seed"].as<int64_t>(),
                  .repeats = given["repeats"].as<int>(),
                  .seconds = given["seconds"].as<double>(),
                  .syncs = given["sync"].as<bool>(),
                  .is_uncached = given["uncached"].as<bool>(),
                  .is_existing = given["existing"].as<bool>(),
                  .jobs = catalogue(given["seed"].as<int64_t>()),
                  .methods = all_methods(split_hints(text("hints")))};
  if (options.repeats < 1) throw std::invalid_argument("--repeats must be at least 1");
  if (options.seconds < 0) throw std::invalid_argument("--seconds must not be negative");
  const std::regex filter(given["filter"].as<std::string>());
  std::erase_if(options.jobs,
                [&](const Job& job) { return !std::regex_search(job.table + '/' + job.name, filter); });
  if (options.jobs.empty()) throw std::invalid_argument("no job matches --filter");
  if (given.count("methods") > 0)
    keep_named(options.methods, given["methods"].as<std::vector<std::string>>());
  return options;
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  try {
    const cxxopts::ParseResult given = grammar().parse(argc, argv);
    if (given.count("help") > 0) return std::nullopt;
    return interpret(given);
  } catch (const std::regex_error& error) {
    throw std::invalid_argument(std::string("--filter: ") + error.what());
  } catch (const std::exception& error) {
    throw std::invalid_argument(error.what());
  }
}

std::string help() {
  std::ostringstream out;
  out << grammar().help() << std::left << "\nMethods:\n";
  for (const Method& method : all_methods({}))
    out << "  " << std::setw(12) << method.name << method.summary << '\n';
  out << "\nJobs:\n";
  for (const Job& job : catalogue(0))
    out << "  " << std::setw(29) << job.table + '/' + job.name << job.summary << '\n';
  return out.str();
}

}  // namespace typeflat::bench::jobs
