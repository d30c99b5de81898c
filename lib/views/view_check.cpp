#include "typeflat/view_check.hpp"

#include <bit>

#include "coverage.hpp"
#include "picture.hpp"
#include "run_lengths.hpp"
#include "seek.hpp"
#include "segments.hpp"
#include "sorted.hpp"

namespace typeflat {
namespace {

using namespace detail;

constexpr int64_t most_cells = 320;
constexpr std::size_t most_lanes = 16;

class Survey {
 public:
  explicit Survey(std::span<const RankView> views) : views_(views) {
    for (const RankView& view : views) take(view);
    // What lies within every view's bounds is meant to be covered, such as the last planes of an array.
    int64_t lower = 0;
    int64_t upper = INT64_MAX;
    for (const RankView& view : views) {
      if (view.filetype.extent() <= 0 || view.tiles == 0) continue;
      const int64_t start = add(view.displacement, view.filetype.lower_bound());
      lower = std::max(lower, start);
      upper = std::min(upper, add(start, multiply(view.tiles, view.filetype.extent())));
    }
    if (upper == INT64_MAX || lower >= upper) return;
    figures_.lower = figures_.longest_run == 0 ? lower : std::min(figures_.lower, lower);
    figures_.upper = std::max(figures_.upper, upper);
  }

  ViewReport report() {
    std::vector<Panel> panels{
        {"The whole range; a lighter shade is a smaller share", figures_.lower, figures_.upper}};
    Coverage coverage(patterns_);
    const Totals totals = fill(panels[0], coverage);
    figures_.checked_upper = totals.upper;
    figures_.overlap_bytes = add(figures_.overlap_bytes, totals.selected - totals.covered);
    figures_.hole_bytes = totals.upper - figures_.lower - totals.covered;
    figures_.first_hole = coverage.first_hole;
    if (coverage.first_overlap) note(*coverage.first_overlap);
    if (Panel close_up = this->close_up();
        close_up.upper - close_up.lower < figures_.upper - figures_.lower) {
      Coverage again(patterns_);
      fill(panels.emplace_back(std::move(close_up)), again);
    }
    return {figures_, summary(), draw(panels)};
  }

 private:
  struct Totals {
    int64_t upper;
    int64_t selected = 0;
    int64_t covered = 0;
  };

  [[nodiscard]] std::string name_of(int64_t index) const {
    const std::string& name = views_[as_size(index)].name;
    return name.empty() ? "rank " + std::to_string(index) : name;
  }

  void note(const ViewReport::Overlap& overlap) {
    if (!figures_.first_overlap || overlap.offset < figures_.first_overlap->offset)
      figures_.first_overlap = overlap;
  }

  void take(const RankView& view) {
    const int64_t index = std::ssize(patterns_);
    Placed& pattern = patterns_.emplace_back(checked(
        view.filetype.data().instances(require_count("tiles", view.tiles)).shifted(view.displacement)));
    if (!pattern.node) return;
    if (pattern.lower() < 0)
      fail(ErrorClass::Arg, name_of(index), " reaches the negative file offset ", pattern.lower());
    figures_.lower = figures_.longest_run == 0 ? pattern.lower() : std::min(figures_.lower, pattern.lower());
    figures_.upper = std::max(figures_.upper, pattern.upper());
    count_runs(*pattern.node, figures_);
    if (pattern.node->monotonic) return;
    if (pattern.node->segments > Layout::max_enumerated_segments) {
      fail(ErrorClass::Count, name_of(index), " goes backwards, and has too many runs to sort: the limit is ",
           Layout::max_enumerated_segments);
    }
    if (unordered_++ == 0) first_unordered_ = index;
    const auto sorted = sort_request(*pattern.node);
    if (const auto& overlap = sorted->overlap) note({pattern.offset + *overlap, {index, index}});
    figures_.overlap_bytes = add(figures_.overlap_bytes, pattern.size() - sorted->file->size);
    pattern = {pattern.lower(), sorted->file};
  }

  Totals fill(Panel& panel, Coverage& coverage) const {
    panel.cell =
        static_cast<int64_t>(std::bit_ceil(as_size(divide_up(panel.upper - panel.lower, most_cells))));
    const std::size_t in_lane = std::max<std::size_t>((views_.size() + most_lanes - 1) / most_lanes, 1);
    for (std::size_t first = 0; first < views_.size(); first += in_lane) {
      const std::size_t last = std::min(first + in_lane, views_.size()) - 1;
      panel.lanes.push_back({first == last
                                 ? name_of(static_cast<int64_t>(first))
                                 : "ranks " + std::to_string(first) + " to " + std::to_string(last)});
    }
    Lane overlaps{"overlaps", Lane::Overlap};
    Lane holes{"holes", Lane::Hole};
    Totals totals{panel.lower};
    for (int64_t lower = panel.lower, size = 0; lower < panel.upper; lower += size) {
      size = std::min(panel.cell, panel.upper - lower);
      const auto share = [size](int64_t bytes) {
        return static_cast<double>(bytes) / static_cast<double>(size);
      };
      int64_t selected = 0;
      for (Lane& lane : panel.lanes) lane.shares.push_back(0);
      for (std::size_t i = 0; i < patterns_.size(); ++i) {
        if (patterns_[i].lower() >= lower + size || patterns_[i].upper() <= lower) continue;
        const int64_t bytes = position_at(patterns_[i], lower + size) - position_at(patterns_[i], lower);
        panel.lanes[i / in_lane].shares.back() += share(bytes);
        selected = add(selected, bytes);
      }
      const auto covered = coverage.covered(lower, lower + size);
      if (!covered) continue;
      overlaps.shares.push_back(share(selected - *covered));
      holes.shares.push_back(share(size - *covered));
      totals = {lower + size, add(totals.selected, selected), totals.covered + *covered};
    }
    panel.lanes.insert(panel.lanes.end(), {overlaps, holes});
    return totals;
  }

  /// A dozen or so of the commonest runs, around the first fault.
  [[nodiscard]] Panel close_up() const {
    const auto& runs = figures_.runs_by_length;
    const int64_t size =
        int64_t{1} << std::min<int64_t>(std::ranges::max_element(runs) - runs.begin() + 4, 62);
    const auto& [overlap, hole] = std::tie(figures_.first_overlap, figures_.first_hole);
    const int64_t centre = overlap ? overlap->offset : hole.value_or(figures_.lower);
    const int64_t lower = std::max(centre - (size / 4), figures_.lower);
    return {overlap ? "Around the first overlap"
            : hole  ? "Around the first hole"
                    : "The start",
            lower, lower + std::min(size, figures_.upper - lower)};
  }

  [[nodiscard]] std::string summary() const {
    std::ostringstream out;
    out << views_.size() << " views of bytes [" << figures_.lower << ", " << figures_.upper << ")\n";
    if (figures_.checked_upper < figures_.upper)
      out << "checked only below byte " << figures_.checked_upper
          << ": too many runs without a common period\n";
    out << "overlaps: " << figures_.overlap_bytes << " bytes";
    if (const auto& overlap = figures_.first_overlap) {
      const auto [one, other] = overlap->views;
      out << ", first at " << overlap->offset << ", by " << name_of(one) << " and "
          << (one == other ? "itself" : name_of(other));
    }
    out << "\nholes: " << figures_.hole_bytes << " bytes";
    if (const auto& hole = figures_.first_hole) out << ", first at " << *hole;
    if (unordered_ > 0)
      out << "\nviews that go backwards: " << unordered_ << ", first " << name_of(first_unordered_);
    out << "\nruns: shortest " << figures_.shortest_run << " bytes, longest " << figures_.longest_run << '\n';
    for (std::size_t k = 0; k < figures_.runs_by_length.size(); ++k) {
      if (figures_.runs_by_length[k] != 0)
        out << "  " << figures_.runs_by_length[k] << " of " << (1ULL << k) << " to " << (2ULL << k) - 1
            << " bytes\n";
    }
    return out.str();
  }

  std::span<const RankView> views_;
  std::vector<Placed> patterns_;
  ViewReport::Figures figures_;
  int64_t unordered_ = 0;
  int64_t first_unordered_ = 0;
};

}  // namespace

ViewReport check_views(std::span<const RankView> views) { return Survey(views).report(); }

}  // namespace typeflat
