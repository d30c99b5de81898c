#include "hints.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

namespace typeflat::detail {
namespace {

struct Key {
  const char* name;
  int64_t Hints::* field;
  bool is_choice = false;
};

constexpr auto keys = std::to_array<Key>({
    {"cb_nodes", &Hints::cb_nodes},
    {"cb_buffer_size", &Hints::cb_buffer_size},
    {"striping_unit", &Hints::striping_unit},
    {"typeflat_ranks_per_node", &Hints::ranks_per_node},
    {"typeflat_exchange", &Hints::exchange, true},
    {"typeflat_map", &Hints::map, true},
    {"typeflat_local", &Hints::local, true},
    {"typeflat_exclusive", &Hints::exclusive, true},
});
constexpr std::array<std::string_view, 3> choices{"automatic", "enable", "disable"};

constexpr int64_t largest_window = int64_t{1} << 30;
constexpr int aggregators_per_node = 4;

int64_t parse(const Key& key, const std::string& text) {
  if (key.is_choice) {
    const auto* const found = std::ranges::find(choices, text);
    if (found == choices.end())
      fail(ErrorClass::InfoValue, "the hint ", key.name, " is \"", text,
           "\", not automatic, enable or disable");
    return found - choices.begin();
  }
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *end != '\0' || value < 0)
    fail(ErrorClass::InfoValue, "the hint ", key.name, " is \"", text, "\", not a count");
  // Open MPI divides by it.
  if (value == 0 && key.field == &Hints::cb_nodes)
    fail(ErrorClass::InfoValue, "the hint cb_nodes is 0, not 1 or more");
  return value;
}

/// Takes the first rank of every node, then the second of every node, and so on.
std::vector<int> choose_aggregators(const std::vector<int>& places, int64_t count) {
  std::vector<int> ranks(places.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return places[as_size(rank)]; });
  ranks.resize(std::min(ranks.size(), as_size(count)));
  std::ranges::sort(ranks);
  return ranks;
}

}  // namespace

std::string hint_in(MPI_Info info, const char* key) {
  std::array<char, MPI_MAX_INFO_VAL + 1> value{};
  int found = 0;
  if (info != MPI_INFO_NULL)
    check(MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value.data(), &found), "MPI_Info_get");
  return value.data();
}

void Hints::read(MPI_Info info, bool throws) {
  if (info == MPI_INFO_NULL) return;
  for (const Key& key : keys) {
    try {
      if (const std::string text = hint_in(info, key.name); !text.empty())
        this->*key.field = parse(key, text);
    } catch (const Error&) {
      if (throws) throw;
    }
  }
}

void Hints::write(MPI_Info info) const {
  for (const Key& key : keys) {
    const int64_t value = this->*key.field;
    if (key.is_choice || value != 0) {
      check(MPI_Info_set(
                info, key.name,
                (key.is_choice ? std::string(choices[as_size(value)]) : std::to_string(value)).c_str()),
            "MPI_Info_set");
    }
  }
}

std::vector<Shared> Hints::values() const {
  std::vector<Shared> all;
  all.reserve(keys.size() + 3);
  for (const Key& key : keys) all.push_back({key.name, this->*key.field});
  return all;
}

Settings resolve(const Hints& hints, const Surroundings& surroundings) {
  std::vector<int> places = surroundings.places_on_node;
  if (hints.ranks_per_node > 0) {
    for (int64_t rank = 0; int& place : places) place = static_cast<int>(rank++ % hints.ranks_per_node);
  }
  const bool is_one_node =
      std::ranges::count(places, 0) == 1 && std::ranges::count(surroundings.places_on_node, 0) == 1;
  Settings settings;
  settings.is_one_node = is_one_node;
  settings.is_local =
      hints.local == Hints::Automatic ? is_one_node && surroundings.is_local : hints.local == Hints::Enable;
  settings.may_map = settings.is_local && is_one_node && surroundings.can_map && hints.map != Hints::Disable;
  const bool is_unique =
      (surroundings.amode & MPI_MODE_UNIQUE_OPEN) != 0 && hints.exclusive != Hints::Disable;
  settings.is_exclusive =
      (is_unique || hints.exclusive == Hints::Enable) && (surroundings.amode & MPI_MODE_RDWR) != 0;
  settings.exchange = hints.exchange;
  settings.call_cost = settings.is_local ? 4096 : int64_t{256} << 10;

  const int64_t usual_stripe = surroundings.stripe > 0 ? surroundings.stripe : int64_t{1} << 20;
  settings.stripe = std::min(hints.striping_unit > 0 ? hints.striping_unit
                             : settings.is_local     ? 0
                                                     : usual_stripe,
                             largest_window);
  const int64_t usual_window = std::max<int64_t>(settings.is_local ? 512 << 10 : 2 << 20, settings.stripe);
  settings.window = std::min(hints.cb_buffer_size > 0 ? hints.cb_buffer_size : usual_window, largest_window);
  if (settings.stripe > 0 && settings.window > settings.stripe)
    settings.window -= settings.window % settings.stripe;

  const auto few_per_node =
      std::ranges::count_if(places, [](int place) { return place < aggregators_per_node; });
  settings.aggregators = choose_aggregators(places, hints.cb_nodes > 0  ? hints.cb_nodes
                                                    : settings.is_local ? std::ssize(places)
                                                                        : few_per_node);
  return settings;
}

}  // namespace typeflat::detail
