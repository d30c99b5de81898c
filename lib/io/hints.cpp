#include "hints.hpp"

#include <unistd.h>

#include <charconv>
#include <climits>
#include <cstdio>
#include <fstream>
#include <mutex>

namespace typeflat::detail {
namespace {

using Texts = std::map<std::string, std::string>;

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
/// Counts only while a file is opened, so it has no field.
constexpr Key drop_in_key{"typeflat_drop_in", nullptr, Syntax::Choice};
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

bool is_for_creation(const std::string& name) {
  return std::ranges::any_of(std::array{"strip", "start_iodevice", "romio_lustre", "panfs_"},
                             [&](const char* start) { return name.starts_with(start); });
}

int64_t bit_of(const Key* key) {
  static_assert(keys.size() < 63);
  return int64_t{1} << (key - keys.begin());
}

/// A program that forbids rewriting may lose data by it, so no setting overrules that.
bool forbids_rewriting(const Key& key, int64_t value) {
  return (key.field == &Hints::exclusive || key.field == &Hints::romio_ds_write) && value == Hints::Disable;
}

void take(Hints& hints, const Texts& texts, const Quirks& quirks) {
  for (const auto& [name, text] : texts) {
    if (is_for_creation(name)) hints.shapes_new_files = 1;
    const auto* const key = std::ranges::find(keys, name, &Key::name);
    if (key == keys.end() || !key->applies(quirks) || text.empty()) continue;
    Failure failure;
    failure.attempt([&] {
      const int64_t value = parse(*key, text);
      if ((hints.fixed & bit_of(key)) == 0 || forbids_rewriting(*key, value)) hints.*key->field = value;
    });
    if (quirks.is_strict) failure.rethrow();
  }
}

/// Lines of a key and a value. The first line for a key counts.
Texts texts_in_file(const char* path) {
  Texts texts;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::string key;
    std::string value;
    if (std::istringstream(line) >> key >> value) texts.emplace(normalised(key), value);
  }
  return texts;
}

/// The site's or the user's file of hints, where the host reads one.
Hints in_hosts_file(const Quirks& quirks) {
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

/// Throws if typeflat can tell that the hint is a mistake. Returns whether typeflat has any use for it.
bool vet(const std::string& name, const std::string& text) {
  if (name.size() >= MPI_MAX_INFO_KEY || text.size() >= MPI_MAX_INFO_VAL)
    fail(ErrorClass::InfoValue, "the hint ", name, " is longer than MPI allows");
  const auto* const key = name == drop_in_key.name ? &drop_in_key : std::ranges::find(keys, name, &Key::name);
  if (key != keys.end()) {
    parse(*key, text);
    return true;
  }
  if (name.starts_with("typeflat")) fail(ErrorClass::InfoValue, "there is no hint ", name);
  return is_for_creation(name);
}

void vet(HintRule& rule, std::vector<std::string>& complaints) {
  const bool is_for_host =
      std::ranges::any_of(rule.hints, [](const auto& hint) { return hint.first == drop_in_key.name; });
  std::erase_if(rule.hints, [&](const auto& hint) {
    Failure failure;
    failure.attempt([&] {
      if (!vet(hint.first, hint.second) && !is_for_host)
        complaints.push_back("typeflat does not know the hint " + hint.first + ": only the host may use it");
    });
    if (const auto& error = failure.error()) complaints.emplace_back(error->what());
    return failure.error().has_value();
  });
}

void complain_once(const char* setting, const std::vector<std::string>& complaints) {
  static std::mutex mutex;
  static auto& explained = *new std::string();  // Files may be opened from handlers that run at exit.
  const std::lock_guard guard(mutex);
  if (std::exchange(explained, setting) == setting) return;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) return;
  for (const std::string& complaint : complaints)
    std::fprintf(stderr, "typeflat: in TYPEFLAT_HINTS, %s\n", complaint.c_str());
}

/// Of two rules for one hint, the later counts.
Texts texts_in_environment(const std::string& path) {
  Texts texts;
  for (const HintRule& rule : rules_in_environment()) {
    if (!rule.matches(posix_name(path).value_or(path))) continue;
    for (const auto& [name, text] : rule.hints) texts[name] = text;
  }
  return texts;
}

bool leaves_to_host(const Texts& given, const Texts& imposed) {
  if (given.empty() && imposed.empty()) return false;
  const std::string name(drop_in_key.name);
  const Texts& texts = imposed.contains(name) ? imposed : given;
  int64_t choice = Hints::Automatic;
  if (texts.contains(name)) Failure().attempt([&] { choice = parse(drop_in_key, texts.at(name)); });
  return choice == Hints::Disable;
}

}  // namespace

std::vector<HintRule> rules_in_environment() {
  const char* const setting = std::getenv("TYPEFLAT_HINTS");
  if (setting == nullptr) return {};
  std::vector<std::string> complaints;
  std::vector<HintRule> rules = parse_hint_rules(setting, complaints);
  for (HintRule& rule : rules) vet(rule, complaints);
  if (!complaints.empty()) complain_once(setting, complaints);
  return rules;
}

HostHints::HostHints(const std::string& path, MPI_Info info) : given_(info) {
  const Texts imposed = texts_in_environment(path);
  if (imposed.empty()) return;
  Texts given = texts_in(info);
  MPI_Info merged = MPI_INFO_NULL;
  check(info == MPI_INFO_NULL ? MPI_Info_create(&merged) : MPI_Info_dup(info, &merged), "MPI_Info_dup");
  merged_.emplace(merged);
  for (const auto& [name, text] : imposed) {
    if (name == "romio_ds_write" && normalised(given[name]) == "disable") continue;
    // Hosts do not take their words in every letter case, and other values may be names.
    const std::string value = std::ranges::count(keys, name, &Key::name) != 0 ? normalised(text) : text;
    check(MPI_Info_set(merged, name.c_str(), value.c_str()), "MPI_Info_set");
  }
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

Hints Hints::at_open(const std::string& path, MPI_Info info, const Quirks& quirks) {
  const Texts given = texts_in(info);
  const Texts imposed = texts_in_environment(path);
  if (quirks.host != Quirks::None && leaves_to_host(given, imposed))
    fail(ErrorClass::UnsupportedOperation, "the hint ", drop_in_key.name, " is disable");
  Hints hints = in_hosts_file(quirks);
  take(hints, imposed, quirks);
  for (const Key& key : keys) {
    if (!imposed.empty() && imposed.contains(std::string(key.name))) hints.fixed |= bit_of(&key);
  }
  take(hints, given, quirks);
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
  if (group.agree({}, Alike(fixed)).differs()) fixed = 0;
}

}  // namespace typeflat::detail
