#include "schedule.hpp"

namespace typeflat::detail {

Schedule::Schedule(const Settings& settings, Range hull, int64_t bytes)
    : hull_(hull),
      round_size_(settings.least_round * std::clamp<int64_t>(hull.size() / bytes, 1,
                                                             settings.largest_round / settings.least_round)) {
  const int64_t usual = std::min(settings.least_round, settings.storage.least_domain);
  const int64_t least = settings.stripe > 0 ? divide_up(usual, settings.stripe) * settings.stripe : usual;
  const int64_t count = std::clamp<int64_t>(hull.size() / least, 1, settings.aggregators);
  aggregators_ = settings.topology->spread(static_cast<int>(count));
  size_ = divide_up(hull.size(), count);
  // Whole windows suit the page cache best, where they leave the domains about equal.
  constexpr int64_t least_windows = 16;
  alignment_ =
      settings.stripe == 0 && size_ / least_windows >= settings.least_round ? settings.least_round : least;
}

std::optional<int64_t> Schedule::domain_of(int rank) const {
  const auto found = std::ranges::lower_bound(aggregators_, rank);
  if (found == aggregators_.end() || *found != rank) return std::nullopt;
  return found - aggregators_.begin();
}

int64_t Schedule::start(int64_t index) const {
  if (index == domains()) return hull_.upper;
  const int64_t even = hull_.lower + std::min(index * size_, hull_.size());
  return even - (even % alignment_);
}

Range Schedule::reach(int64_t index) const {
  return {hull_.lower + (index * size_) - alignment_,
          index + 1 == domains() ? hull_.upper : hull_.lower + ((index + 1) * size_)};
}

int64_t Schedule::end_of_round(int64_t domain, int64_t round) const {
  const int64_t lower = start(domain) + (round * round_size_);
  return lower + std::min(round_size_, INT64_MAX - lower);
}

}  // namespace typeflat::detail
