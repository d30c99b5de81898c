#include "hints.hpp"

#include <unistd.h>

#include <charconv>
#include <climits>
#include <fstream>

namespace typeflat::detail {
namespace {

enum class Syntax : std::uint8_t {
  Size,
  Ranks,
  Targets,  ///< A count, or -1 for all that the file system has.
  Choice,
  Truth,
  PerNode,  ///< "*:N" or "*:*". A list that names nodes is not followed.
};

struct Key {
  std::string_view name;
  int64_t Hints::* field;
  Syntax syntax;

  [[nodiscard]] bool applies(const Quirks& quirks) const {
    return quirks.reads_romio_hints || (!name.starts_with("romio_") && syntax != Syntax::PerNode);
  }
};

constexpr auto keys = std::to_array<Key>({
    {"cb_nodes", &Hints::cb_nodes, Syntax::Ranks},
    {"cb_buffer_size", &Hints::cb_buffer_size, Syntax::Size},
    {"striping_unit", &Hints::striping_unit, Syntax::Size},
    {"striping_factor", &Hints::striping_factor, Syntax::Targets},
    {"typeflat_behind_budget", &Hints::behind_budget, Syntax::Size},
    {"typeflat_ranks_per_node", &Hints::ranks_per_node, Syntax::Size},
    {"typeflat_exchange", &Hints::exchange, Syntax::Choice},
    {"typeflat_map", &Hints::map, Syntax::Choice},
    {"typeflat_local", &Hints::local, Syntax::Choice},
    {"typeflat_coherent", &Hints::coherent, Syntax::Choice},
    {"typeflat_exclusive", &Hints::exclusive, Syntax::Choice},
    {"cb_config_list", &Hints::romio_aggregators_per_node, Syntax::PerNode},
    {"romio_cb_read", &Hints::romio_cb_read, Syntax::Choice},
    {"romio_cb_write", &Hints::romio_cb_write, Syntax::Choice},
    {"romio_ds_read", &Hints::romio_ds_read, Syntax::Choice},
    {"romio_ds_write", &Hints::romio_ds_write, Syntax::Choice},
    {"romio_no_indep_rw", &Hints::romio_no_indep_rw, Syntax::Truth},
    {"romio_synchronized_flush", &Hints::romio_synchronized_flush, Syntax::Choice},
});
constexpr std::array<std::string_view, 3> choices{"automatic", "enable", "disable"};
constexpr std::array<std::string_view, 3> truths{"automatic", "true", "false"};
constexpr std::string_view every_node = "*:";

int64_t parse(const Key& key, const std::string& given) {
  const auto refuse = [&](const char* wanted) {
    fail(ErrorClass::InfoValue, "the hint ", key.name, " is \"", given, "\", not ", wanted);
  };
  std::string text = normalised(given);
  if (key.syntax == Syntax::Choice || key.syntax == Syntax::Truth) {
    for (const auto& words : {choices, truths}) {
      if (const auto* const found = std::ranges::find(words, text); found != words.end())
        return found - words.begin();
    }
    refuse("automatic, enable or disable");
  }
  if (key.syntax == Syntax::PerNode) {
    if (!text.starts_with(every_node)) refuse("*:N");
    text = text == "*:*" ? std::to_string(INT_MAX) : text.substr(every_node.size());
  }
  if (key.syntax == Syntax::Targets && text == "-1") return 0;
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *end != '\0' || value < 0) refuse("a count");
  if (key.syntax == Syntax::Ranks && (value == 0 || value > INT_MAX))
    fail(ErrorClass::InfoValue, "the hint ", key.name, " is ", value, ", not from 1 to ", INT_MAX);
  return value;
}

/// Empty for a hint that has nothing to say.
std::string text_of(const Key& key, int64_t value) {
  switch (key.syntax) {
    case Syntax::Choice: return std::string(choices[as_size(value)]);
    case Syntax::Truth: return value == Hints::Enable ? "true" : "false";
    case Syntax::PerNode: return std::string(every_node) + (value == INT_MAX ? "*" : std::to_string(value));
    default: return value != 0 ? std::to_string(value) : "";
  }
}

void take(Hints& hints, const std::map<std::string, std::string>& texts, const Quirks& quirks) {
  for (const auto& [name, text] : texts) {
    const auto is_for_creation = [&](const char* start) { return name.starts_with(start); };
    if (std::ranges::any_of(std::array{"strip", "start_iodevice", "romio_lustre", "panfs_"}, is_for_creation))
      hints.shapes_new_files = 1;
    const auto* const key = std::ranges::find(keys, name, &Key::name);
    if (key == keys.end() || !key->applies(quirks) || text.empty()) continue;
    Failure failure;
    failure.attempt([&] { hints.*key->field = parse(*key, text); });
    if (quirks.is_strict) failure.rethrow();
  }
}

/// Lines of a key and a value. The first line for a key counts.
std::map<std::string, std::string> texts_in_file(const char* path) {
  std::map<std::string, std::string> texts;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::string key;
    std::string value;
    if (std::istringstream(line) >> key >> value) texts.emplace(normalised(key), value);
  }
  return texts;
}

}  // namespace

std::string normalised(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  std::string result(text.substr(0, text.find_last_not_of(spaces) + 1));
  for (char& letter : result)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return result;
}

std::map<std::string, std::string> texts_in(MPI_Info info) {
  std::map<std::string, std::string> texts;
  if (info == MPI_INFO_NULL) return texts;
  require_info(info);
  int count = 0;
  check(MPI_Info_get_nkeys(info, &count), "MPI_Info_get_nkeys");
  for (int i = 0; i < count; ++i) {
    std::array<char, MPI_MAX_INFO_KEY + 1> key{};
    std::array<char, MPI_MAX_INFO_VAL + 1> value{};
    int found = 0;
    check(MPI_Info_get_nthkey(info, i, key.data()), "MPI_Info_get_nthkey");
    check(MPI_Info_get(info, key.data(), MPI_MAX_INFO_VAL, value.data(), &found), "MPI_Info_get");
    texts[normalised(key.data())] = value.data();
  }
  return texts;
}

Hints Hints::initial(const Quirks& quirks) {
  if (!quirks.reads_romio_hints) return {};
  // ROMIO too reads the file once.
  static const Hints hints = [&] {
    const char* const named = std::getenv("ROMIO_HINTS");
    Hints found;
    take(found, texts_in_file(named != nullptr && access(named, R_OK) == 0 ? named : "/etc/romio-hints"),
         quirks);
    return found;
  }();
  return hints;
}

void Hints::read(MPI_Info info, const Quirks& quirks) { take(*this, texts_in(info), quirks); }

MPI_Info Hints::to_info(const Quirks& quirks) const {
  MPI_Info info = MPI_INFO_NULL;
  check(MPI_Info_create(&info), "MPI_Info_create");
  for (const Key& key : keys) {
    const std::string text = key.applies(quirks) ? text_of(key, this->*key.field) : "";
    if (!text.empty()) check(MPI_Info_set(info, std::string(key.name).c_str(), text.c_str()), "MPI_Info_set");
  }
  return info;
}

Alike Hints::fingerprint() const {
  static_assert(std::has_unique_object_representations_v<Hints>);
  return Alike(static_cast<int64_t>(
      std::hash<std::string_view>()({reinterpret_cast<const char*>(this), sizeof(*this)})));
}

void Hints::reconcile(const Group& group, const Hints& before, const Quirks& quirks) {
  for (const Key& key : keys) {
    const Alike given = group.agree({}, Alike(this->*key.field));
    if (quirks.is_strict) given.require(std::string(key.name).c_str());
    if (given.differs()) this->*key.field = before.*key.field;
  }
}

}  // namespace typeflat::detail
