#include "schedule.hpp"

namespace typeflat::detail {

Schedule::Schedule(const Settings& settings, const Overview& overview, std::span<const int> nodes)
    : topology_(settings.topology),
      hull_{overview.extent.lower, overview.extent.upper},
      piece_size_(settings.least_round * std::clamp<int64_t>(hull_.size() / overview.bytes.value, 1,
                                                             settings.largest_round / settings.least_round)),
      budget_(settings.budget),
      message_size_(std::min(settings.least_round, thresholds::largest_message)) {
  place_aggregators(cut(settings, size_rounds(settings, overview)), nodes);
}

// Each node that has data in a round sends its own message, so rounds grow with the nodes that interleave.
int64_t Schedule::size_rounds(const Settings& settings, const Overview& overview) {
  const int64_t nodes = topology_->nodes();
  if (nodes <= 2 || !settings.may_grow_rounds) return settings.aggregators;
  const int64_t ranks_that_interleave = overview.spans.value / hull_.size();
  const int64_t senders = std::min(divide_up(ranks_that_interleave, topology_->ranks() / nodes), nodes);
  const int64_t wanted = std::max(thresholds::round_among_nodes, senders * thresholds::wanted_message);
  const int64_t most = std::max<int64_t>(thresholds::node_budget / piece_size_, 1);
  pieces_in_round_ = std::clamp<int64_t>(wanted / piece_size_, 1, most);
  if (round_size() <= thresholds::round_among_nodes) return settings.aggregators;
  const int64_t per_node =
      std::max<int64_t>(thresholds::node_budget / ((2 * round_size()) + settings.window), 1);
  budget_ = std::max(budget_, thresholds::node_budget / per_node);
  return std::min(settings.aggregators, topology_->ranks_at(per_node));
}

int64_t Schedule::cut(const Settings& settings, int64_t most_domains) {
  const int64_t stripe = settings.stripe;
  const int64_t usual = std::min(settings.least_round, settings.storage.least_domain);
  const int64_t least = stripe > 0 ? divide_up(usual, stripe) * stripe : usual;
  sections_ = std::clamp<int64_t>(hull_.size() / least, 1, most_domains);
  const bool returns_to_targets =
      settings.targets > 1 && stripe > 0 && hull_.size() / stripe > settings.targets;
  if (returns_to_targets && sections_ > 1 && round_size() / stripe <= thresholds::most_stripes_in_round) {
    const int64_t targets_in_lane = divide_up(settings.targets, sections_);
    stripe_ = stripe;
    lanes_ = divide_up(settings.targets, targets_in_lane);
    lane_width_ = targets_in_lane * stripe;
    alignment_ = cycle_ = settings.targets * stripe;
    sections_ = std::min(sections_ / lanes_, hull_.size() / cycle_);
  } else {
    // Whole windows suit the page cache best, where they leave the domains about equal.
    constexpr int64_t least_windows = 16;
    const bool takes_windows =
        stripe == 0 && hull_.size() / sections_ / least_windows >= settings.least_round;
    alignment_ = takes_windows ? settings.least_round : least;
  }
  section_size_ = divide_up(hull_.size(), sections_);
  return sections_ * lanes_;
}

// Every node gets as many as it can of one share, and what is left over is spread evenly.
void Schedule::place_aggregators(int64_t count, std::span<const int> nodes) {
  int share = 0;
  while (topology_->ranks_at(share + 1) < count) ++share;
  const int64_t left_over = count - topology_->ranks_at(share);
  const int64_t larger_nodes = topology_->ranks_at(share + 1) - topology_->ranks_at(share);
  aggregators_.reserve(as_size(count));
  for (int64_t passed = 0; const int node : nodes) {
    const int size = topology_->size_of(node);
    int64_t taken = std::min(size, share);
    if (size > share && passed++ * left_over % larger_nodes < left_over) ++taken;
    for (int64_t i = 0; i < taken; ++i)
      aggregators_.push_back({topology_->rank_at(node, static_cast<int>(i * size / taken)), node});
  }
}

std::optional<int64_t> Schedule::domain_of(int rank) const {
  const auto found = std::ranges::find(aggregators_, rank, &Place::rank);
  if (found == aggregators_.end()) return std::nullopt;
  return found - aggregators_.begin();
}

// Couriers are counted from the end of the node, and so are seldom aggregators too.
int Schedule::server_of(int64_t domain, int node) const {
  if (aggregator_of(domain).node == node) return aggregator_of(domain).rank;
  const int size = topology_->size_of(node);
  const int couriers = std::min(size, thresholds::couriers_per_node);
  return topology_->rank_at(node, size - 1 - (static_cast<int>(domain % couriers) * (size / couriers)));
}

int64_t Schedule::start(int64_t section) const {
  if (section == sections_) return hull_.upper;
  const int64_t even = hull_.lower + std::min(section * section_size_, hull_.size());
  return even - (even % alignment_);
}

Range Schedule::section_of(int64_t domain) const {
  return {start(domain / lanes_), start((domain / lanes_) + 1)};
}

Range Schedule::reach(int64_t domain) const {
  const int64_t section = domain / lanes_;
  return {hull_.lower + (section * section_size_) - alignment_,
          section + 1 == sections_ ? hull_.upper : hull_.lower + ((section + 1) * section_size_)};
}

Range Schedule::domains_reaching(Range range) const {
  const int64_t first = (range.lower - hull_.lower) / section_size_;
  int64_t last = first + 1;
  while (last < sections_ && reach(last * lanes_).lower < range.upper) ++last;
  return {first * lanes_, last * lanes_};
}

Schedule::Piece Schedule::piece_from(int64_t domain, int64_t offset) const {
  const Range section = section_of(domain);
  if (offset >= section.upper || section.size() == 0) return {};
  const int64_t lane_lower = has_lanes() ? domain % lanes_ * lane_width_ : 0;
  const int64_t width = std::min(lane_width_, cycle_ - lane_lower);
  auto [cycles, inside] = std::div(std::max<int64_t>(offset - section.lower, 0), cycle_);
  if (inside - lane_lower >= width) {
    if (++cycles > (section.size() - 1) / cycle_) return {};
    inside = 0;
  }
  inside = std::max(inside, lane_lower);
  const int64_t left = section.size() - (cycles * cycle_) - inside;
  if (left <= 0) return {};
  const int64_t served = (cycles * width) + (inside - lane_lower);
  const int64_t size = std::min({left, width - (inside - lane_lower), piece_size_ - (served % piece_size_)});
  return {{section.upper - left, section.upper - left + size}, served / round_size()};
}

int64_t Schedule::most_pieces_in_round() const {
  return pieces_in_round_ + (has_lanes() ? (round_size() / stripe_) + 1 : 0);
}

}  // namespace typeflat::detail
