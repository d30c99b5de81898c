#include "race.hpp"

#include <bit>
#include <span>
#include <utility>

namespace typeflat::detail {

void Race::enter(unsigned entrants, std::size_t favourite, std::int64_t trial_size) {
  entrants_ = entrants;
  winner_ = favourite;
  trial_size_ = trial_size;
  if (std::has_single_bit(entrants)) rest_ = INT64_MAX;
  start();
}

void Race::start() {
  running_ = entrants_;
  runner_ = static_cast<std::size_t>(std::countr_zero(running_));
  round_ = 0;
  race_done_ = 0;
}

void Race::record(std::int64_t size, std::chrono::duration<double> time) {
  trial_seconds_ += time.count();
  trial_done_ += size;
  race_done_ += size;
  if (trial_done_ < trial_size_) return;
  const std::span costs(costs_[runner_].data(), round_ + 1);
  costs.back() = static_cast<float>(std::exchange(trial_seconds_, 0) /
                                    static_cast<double>(std::exchange(trial_done_, 0)));
  std::ranges::rotate(std::upper_bound(costs.begin(), costs.end() - 1, costs.back()), costs.end() - 1,
                      costs.end());
  const unsigned later = running_ >> (runner_ + 1);
  if (later == 0) return end_round();
  runner_ += 1 + static_cast<std::size_t>(std::countr_zero(later));
}

void Race::end_round() {
  // An interrupt or a cold cache can spoil one trial, so the first counts for little.
  const float hopeless = round_ == 0 ? 4 : 1.25F;
  constexpr float within_noise = 1.03F;
  // Races then take so small a share of the work that slow entrants cost under one per cent.
  constexpr std::int64_t longest_rest = 128;
  const auto cost = [&](std::size_t entrant) { return costs_[entrant][round_ / 2]; };
  const auto is_running = [&](std::size_t entrant) { return (running_ >> entrant & 1U) != 0; };
  std::size_t leader = runner_;
  for (std::size_t entrant = 0; entrant < most_entrants; ++entrant) {
    if (is_running(entrant) && cost(entrant) < cost(leader)) leader = entrant;
  }
  for (std::size_t entrant = 0; entrant < most_entrants; ++entrant) {
    if (cost(entrant) > hopeless * cost(leader)) running_ &= ~(1U << entrant);
  }
  runner_ = static_cast<std::size_t>(std::countr_zero(running_));
  if (++round_ < rounds && !std::has_single_bit(running_)) return;
  const std::size_t winner = winner_.load(std::memory_order_relaxed);
  if (is_running(winner) && cost(winner) < within_noise * cost(leader)) leader = winner;
  winner_.store(leader, std::memory_order_relaxed);
  // The first races see cold caches, so their results are not trusted for long.
  rest_per_race_ = std::clamp<std::int64_t>(4 * rest_per_race_, 2, longest_rest);
  rest_.store(rest_per_race_ * race_done_, std::memory_order_relaxed);
  start();
}

}  // namespace typeflat::detail
