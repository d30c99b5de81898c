#include "settings.hpp"

#include <bit>

#include "flow.hpp"

namespace typeflat::detail {
namespace {

bool decided(int64_t choice, bool otherwise) {
  return choice == Hints::Automatic ? otherwise : choice == Hints::Enable;
}

int64_t first_set(std::initializer_list<int64_t> values) {
  const auto* const found = std::ranges::find_if(values, [](int64_t value) { return value != 0; });
  return found != values.end() ? *found : 0;
}

void allow_rewriting(Settings& settings, const Hints& hints, const Quirks& quirks,
                     const Surroundings& surroundings) {
  const bool is_forbidden = hints.exclusive == Hints::Disable || hints.romio_ds_write == Hints::Disable;
  if (is_forbidden || !settings.is_coherent || !surroundings.is_readable) return;
  settings.is_exclusive = decided(hints.exclusive, (surroundings.amode & MPI_MODE_UNIQUE_OPEN) != 0);
  const bool host_sieves_together =
      surroundings.topology->ranks() > quirks.most_ranks_that_never_wait && !surroundings.has_threads;
  settings.widest_sieve_alone = settings.is_exclusive ? INT64_MAX : quirks.widest_sieve_alone;
  settings.widest_sieve_together =
      std::max(settings.widest_sieve_alone, host_sieves_together ? quirks.widest_sieve_together : 0);
}

void size_buffers(Settings& settings, const Hints& hints, const FileSystem& file_system) {
  // A file that has stripes keeps them, whatever the hints wish.
  const bool is_striped = file_system.targets > 0;
  const int64_t found = settings.is_local ? 0 : file_system.stripe;
  settings.stripe =
      std::min(is_striped ? found : first_set({hints.striping_unit, found}), thresholds::largest_window);
  if (!settings.is_local) settings.targets = first_set({file_system.targets, hints.striping_factor});
  settings.may_grow_rounds = hints.cb_buffer_size == 0;
  settings.window = settings.storage.window;
  settings.least_round = settings.storage.round;
  settings.largest_round = std::max(settings.window, thresholds::largest_round);
  if (hints.cb_buffer_size > 0) {
    const int64_t size = std::min(hints.cb_buffer_size, thresholds::largest_window);
    // A page cache gains nothing from larger calls.
    const auto part = static_cast<int64_t>(
        std::bit_floor(as_size(settings.is_local ? 0 : size / thresholds::rounds_in_buffer)));
    settings.window = std::max(std::min(size, settings.window), part);
    settings.least_round = std::clamp(size / 2, thresholds::local_storage.round, settings.least_round);
    settings.least_round = std::max(settings.least_round, part);
    settings.largest_round = std::max(std::min(size / 2, settings.largest_round), settings.window);
    settings.most_staged = std::min(size, thresholds::most_staged);
    settings.budget = 2 * size;
  }
  for (int64_t* const size : {&settings.window, &settings.least_round}) {
    if (settings.stripe > 0 && *size > settings.stripe) *size -= *size % settings.stripe;
  }
  settings.least_round = std::min(std::max(settings.least_round, settings.stripe), settings.window);
}

int count_aggregators(const Settings& settings, const Hints& hints) {
  const Topology& topology = *settings.topology;
  const int beside_couriers = (topology.ranks() / topology.nodes()) - thresholds::couriers_per_node;
  int per_node = thresholds::aggregators_per_node;
  if (topology.nodes() > 1) per_node = std::clamp(beside_couriers, 2, thresholds::aggregators_among_nodes);
  if (settings.is_local) per_node = thresholds::local_aggregators_per_node;
  if (hints.cb_nodes > 0) per_node = topology.ranks();
  const int available = topology.ranks_at(first_set({hints.romio_aggregators_per_node, per_node}));
  return static_cast<int>(std::min<int64_t>(first_set({hints.cb_nodes, available}), available));
}

}  // namespace

Settings resolve(const Hints& hints, const Quirks& quirks, const Surroundings& surroundings) {
  const FileSystem& file_system = surroundings.file_system;
  Settings settings;
  settings.topology = surroundings.topology;
  if (hints.ranks_per_node > 0)
    settings.topology = std::make_shared<Topology>(settings.topology->split(hints.ranks_per_node));
  settings.is_local = decided(hints.local, file_system.is_local);
  settings.is_coherent = decided(hints.coherent, file_system.is_coherent);
  settings.has_threads = surroundings.has_threads;
  settings.caches_reads = file_system.caches_reads;
  settings.may_map =
      settings.is_local && file_system.is_local && surroundings.is_readable && hints.map != Hints::Disable;
  settings.storage = settings.is_local ? thresholds::local_storage : thresholds::remote_storage;
  if (settings.is_local && file_system.is_tmpfs) settings.storage = thresholds::memory_storage;
  const bool is_one_machine =
      settings.topology->nodes() == 1 || (settings.is_local && hints.ranks_per_node == 0);
  settings.network = is_one_machine ? thresholds::within_node : thresholds::between_nodes;
  settings.behind_budget = first_set(
      {hints.behind_budget, quirks.host == Quirks::None ? thresholds::behind_budget : thresholds::budget});

  const int64_t collects_all = hints.romio_no_indep_rw == Hints::Enable ? Hints::Enable : Hints::Automatic;
  settings.exchange[Read] = first_set({hints.exchange, hints.romio_cb_read, collects_all});
  settings.exchange[Write] = first_set({hints.exchange, hints.romio_cb_write, collects_all});
  settings.sieve = {hints.romio_ds_read, hints.romio_ds_write};
  allow_rewriting(settings, hints, quirks, surroundings);
  size_buffers(settings, hints, file_system);
  settings.aggregators = count_aggregators(settings, hints);
  return settings;
}

Hints in_force(const Hints& hints, const Settings& settings) {
  const auto choice = [](bool is_enabled) { return is_enabled ? Hints::Enable : Hints::Disable; };
  // What was found out about this file must not be taken as a promise about another.
  Hints used = hints;
  used.cb_nodes = settings.aggregators;
  const bool has_room_to_spare = hints.cb_buffer_size > settings.storage.window;
  used.cb_buffer_size = has_room_to_spare ? hints.cb_buffer_size : settings.window;
  used.striping_unit = settings.stripe;
  used.striping_factor = settings.targets;
  used.behind_budget = settings.behind_budget;
  used.romio_aggregators_per_node = first_set({hints.romio_aggregators_per_node, INT32_MAX});
  used.romio_cb_read = settings.exchange[Read];
  used.romio_cb_write = settings.exchange[Write];
  if (settings.widest_sieve_alone == 0 && hints.romio_ds_write == Hints::Enable)
    used.romio_ds_write = Hints::Disable;
  if (hints.map == Hints::Enable) used.map = choice(settings.may_map);
  used.romio_synchronized_flush = choice(hints.romio_synchronized_flush == Hints::Enable);
  return used;
}

}  // namespace typeflat::detail
