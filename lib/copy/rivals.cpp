#include "rivals.hpp"

#include <hwy/cache_control.h>

#include "caches.hpp"
#include "manners.hpp"
#include "race.hpp"

namespace typeflat::detail {
namespace {

/// Where a copy's cache lines come from. Each has its own races.
enum Tier : std::uint8_t {
  SecondLevel,
  LastLevel,
  MainMemory,
  Flooding,  ///< One call moves so much that it evicts its own result.
};
constexpr std::size_t tier_count = Flooding + 1;

struct Entrant {
  Manner manner;
  Tier from;
  Pace pace = {};
};

constexpr auto entrants = std::to_array<Entrant>({{Manner::Plain, SecondLevel},
                                                  {Manner::PrefetchNear, LastLevel},
                                                  {Manner::PrefetchFar, LastLevel},
                                                  {Manner::StreamNear, Flooding},
                                                  {Manner::StreamFar, Flooding},
                                                  {Manner::Simple, SecondLevel, {.in_flight = 1}},
                                                  {Manner::Simple, SecondLevel, {.in_flight = 2}},
                                                  {Manner::Simple, SecondLevel, {.in_flight = 4}},
                                                  {Manner::Simple, SecondLevel, {.pause = 11}},
                                                  {Manner::Simple, SecondLevel, {.pause = 7}},
                                                  {Manner::Simple, SecondLevel, {.pause = 4}},
                                                  {Manner::Simple, SecondLevel, {.pause = 3}},
                                                  {Manner::Simple, SecondLevel, {.pause = 1}},
                                                  {Manner::Simple, SecondLevel}});
constexpr std::size_t plain = 0;
constexpr std::size_t prefetching = 1;
static_assert(entrants.size() <= Race::most_entrants);

/// Long enough to dwarf the reading of the clock, and the start of prefetching.
constexpr std::array<double, tier_count> trial_footprint{128 << 10, 512 << 10, 1 << 20, 1 << 20};
/// A plan that has touched less is not worth its rivals yet.
constexpr double warm_up_footprint = 1 << 20;

struct Rivals : Derived {
  explicit Rivals(const Plan& plan) {
    for (std::size_t i = 0; i < roots.size(); ++i)
      roots[i] = &in_manner(*plan.root, entrants[i].manner, entrants[i].pace, steps);
    const int64_t piece = least_piece(*plan.root);
    for (std::size_t tier = 0; tier < tier_count; ++tier) {
      const std::size_t favourite =
          tier >= MainMemory && roots[prefetching] != plan.root ? prefetching : plain;
      unsigned chosen = 1U << plain;
      for (std::size_t i = 1; i < roots.size(); ++i) {
        const bool is_paced = entrants[i].pace != Pace();
        const bool suits_tier = tier >= entrants[i].from && (!is_paced || tier < MainMemory);
        if (suits_tier && roots[i] != plan.root) chosen |= 1U << i;
      }
      // A copy that swaps cannot be cut at any byte.
      if (plan.swap == Swap::Yes) chosen = 1U << favourite;
      const int64_t trial = std::max(static_cast<int64_t>(trial_footprint[tier] / plan.footprint), piece);
      for (Race& race : races[tier]) race.enter(chosen, favourite, trial);
    }
  }

  [[nodiscard]] Tier tier_of(double footprint, int64_t call_size) const {
    if (call_size >= sizes.last_level / 2) return Flooding;
    if (footprint >= static_cast<double>(sizes.last_level)) return MainMemory;
    return footprint >= static_cast<double>(sizes.second_level) ? LastLevel : SecondLevel;
  }

  Caches sizes = caches();
  StepStore steps;
  std::array<const Step*, entrants.size()> roots{};
  mutable std::array<std::array<Race, 2>, tier_count> races;
};

const Rivals& rivals_of(const Plan& plan, const DerivedCache& cache) {
  return cache.get<Rivals>(Slot::Rivals, [&] { return std::make_unique<Rivals>(plan); });
}

}  // namespace

double footprint_of(const Node& node, double reach) {
  const auto size = static_cast<double>(node.size);
  const double runs = (static_cast<double>(node.segments) * line_size) + size;
  const double memory = std::min({runs, static_cast<double>(node.span()) + line_size, std::max(reach, size)});
  return 1 + (memory / size);
}

int64_t raced_size(double footprint, bool crowds_sets) {
  constexpr double first_level = 64 << 10;
  constexpr double crowded_sets = 32 * line_size;
  return static_cast<int64_t>((crowds_sets ? crowded_sets : first_level) / footprint);
}

void Plan::prepare_races() const { static_cast<void>(rivals_of(*this, rivals_)); }

void Plan::run_raced(Direction direction, std::byte* memory, std::byte* packed, int64_t begin, int64_t end,
                     int64_t count, int64_t size) const {
  const auto run_with = [&](const Step& step, int64_t from, int64_t to) {
    if (to - from == size) return step.run(direction, memory, packed, 0, count * units_per_instance);
    step.run_range(direction, memory, packed + (from - begin), from, to);
  };
  const auto is_warm = [&](int64_t moved) {
    return static_cast<double>(moved) * footprint >= warm_up_footprint;
  };
  if (const int64_t moved = moved_unraced_.load(std::memory_order_relaxed); !is_warm(moved)) {
    moved_unraced_.store(moved + (end - begin), std::memory_order_relaxed);
    if (!is_warm(end - begin)) return run_with(*root, begin, end);
  }
  const Rivals* made = nullptr;
  try {
    made = &rivals_of(*this, rivals_);
  } catch (const std::bad_alloc&) {
    return run_with(*root, begin, end);  // The copy may be half done, or in a thread.
  }
  const Rivals& rivals = *made;
  const Tier tier = rivals.tier_of(static_cast<double>(size) * footprint, end - begin);
  rivals.races[tier][direction].run(begin, end, [&](std::size_t entrant, int64_t from, int64_t to) {
    run_with(*rivals.roots[entrant], from, to);
    if (streams(entrants[entrant].manner)) hwy::FlushStream();
  });
}

}  // namespace typeflat::detail
