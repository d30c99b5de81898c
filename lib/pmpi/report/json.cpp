#include <nlohmann/json.hpp>

#include "output.hpp"

namespace typeflat::pmpi {
namespace {

using Json = nlohmann::ordered_json;

/// Names need not be UTF-8, and JSON must be.
std::string dumped(const Json& json) { return json.dump(1, ' ', false, Json::error_handler_t::replace); }

Json json_of(const Sum& sum, Json labels) {
  labels.update({{"calls", sum.calls}, {"bytes", sum.bytes}, {"seconds", sum.seconds}});
  return labels;
}

Json json_of(const ByName<Sum>& sums) {
  Json all = Json::object();
  for (const auto& [name, sum] : sums.entries) all[name] = json_of(sum, Json::object());
  return all;
}

Json json_of(const RunLengths& lengths) {
  Json all = Json::array();
  for (std::size_t i = 0; i < lengths.runs.size(); ++i) {
    if (lengths.runs[i] > 0)
      all.push_back({{"from_bytes", i == 0 ? 1 : RunLengths::limits[i - 1]}, {"runs", lengths.runs[i]}});
  }
  return all;
}

Json json_of(const std::string& name, const FileAccount& file) {
  Json paths = Json::array();
  for (const auto& [path, reasons] : file.paths.entries) {
    for (const auto& [reason, sum] : reasons.entries)
      paths.push_back(json_of(sum, {{"path", path}, {"reason", reason}}));
  }
  const Work& work = file.work;
  return {{"name", name},
          {"ranks", file.ranks.value},
          {"seconds", file.seconds.total},
          {"most_seconds", file.seconds.most},
          {"functions", json_of(file.calls)},
          {"paths", paths},
          {"run_lengths", json_of(file.run_lengths)},
          {"file_calls", work.file_calls.value},
          {"file_bytes", work.file_bytes.value},
          {"messages", work.messages.value},
          {"messages_between_nodes", work.messages_between_nodes.value},
          {"bytes_between_nodes", work.bytes_between_nodes.value},
          {"io_seconds", work.in_file_system.total},
          {"exchange_seconds", work.in_exchange.total},
          {"copy_seconds", work.in_copying.total}};
}

}  // namespace

std::string in_quotes(const std::string& text) { return dumped(text); }

std::string as_json(const Report& report) {
  const Accounts& accounts = report.accounts;
  Json files = Json::array();
  for (const auto& [name, file] : accounts.ranked_files()) files.push_back(json_of(name, *file));
  Json advice = Json::array();
  for (const auto& [kind, text, seconds, names] : report.advice)
    advice.push_back({{"kind", kind}, {"text", text}, {"seconds", seconds}, {"files", names}});
  return dumped({{"rank", report.rank},
                 {"world_size", report.world_size},
                 {"ranks", accounts.ranks},
                 {"seconds", accounts.seconds.total},
                 {"most_seconds", accounts.seconds.most},
                 {"files", files},
                 {"packing", json_of(accounts.packing)},
                 {"advice", advice}}) +
         '\n';
}

}  // namespace typeflat::pmpi
