#include "tables.hpp"

#include <bit>

#include "element_traits.hpp"
#include "kernels/kernels.hpp"
#include "walk.hpp"

namespace typeflat::detail {
namespace {

/// Calls `visit(offset, length)` for each entry of a list of runs.
template <class Visit>
void for_each_entry(const Node& list, Visit visit) {
  const int64_t* const offsets = list.offsets.data();
  const int64_t* const ends = list.ends.data();
  const int64_t length = list.size_of(0);
  for (int64_t i = 0, position = 0; i < list.count; ++i) {
    const int64_t end = ends != nullptr ? ends[i] : position + length;
    visit(offsets[i], end - position);
    position = end;
  }
}

std::int32_t* allocate_offsets(TableStep& step, int64_t units) {
  step.units = units;
  step.own_offsets = Array<std::int32_t>(units);
  step.offsets = step.own_offsets.data();
  return step.own_offsets.data();
}

/// Cuts every run into pieces of `length`.
const Step& plan_pieces(Plan& plan, const NodePtr& list, int64_t length) {
  auto& step = add_list_step<ListedStep>(plan, list);
  step.length = step.unit_size = length;
  std::int32_t* out = allocate_offsets(step, step.size / length);
  for_each_entry(*step.list, [&](int64_t offset, int64_t size) {
    for (int64_t done = 0; done < size; done += length) *out++ = static_cast<std::int32_t>(offset + done);
  });
  step.kernels = listed_kernels(length, step.swap > 1);
  return step;
}

/// Covers a dense, monotonic list with a bit for each byte.
const Step& plan_windows(Plan& plan, const Node& list) {
  constexpr int64_t width = line_size;
  auto& step = plan.steps.add<WindowStep>();
  step.size = list.size;
  const int64_t all = divide_up(list.span(), width);
  step.masks = Array<std::uint64_t>(all + 1);
  std::ranges::fill(step.masks, 0);
  std::uint64_t* const masks = step.masks.data();
  // Flipping a bit at both ends of each run, then summing the flips, needs no branch on where runs end.
  const auto flip = [&](int64_t offset) {
    masks[as_size(offset) / width] ^= std::uint64_t{1} << (offset % width);
  };
  for_each_entry(list, [&](int64_t offset, int64_t length) {
    flip(offset);
    flip(offset + length);
  });
  step.units = all;
  step.own_ends = Array<int64_t>(all);
  step.ends = step.own_ends.data();
  std::uint64_t inside = 0;
  for (int64_t i = 0, size = 0; i < all; ++i) {
    std::uint64_t mask = masks[i];
    for (int shift = 1; shift < width; shift *= 2) mask ^= mask << shift;
    mask ^= inside;
    inside = 0 - (mask >> (width - 1));
    masks[i] = mask;
    step.own_ends[i] = size += std::popcount(mask);
  }
  step.kernels = window_kernels();
  return step;
}

const Step& plan_ragged(Plan& plan, const NodePtr& list, int64_t typical) {
  auto& step = add_list_step<RaggedStep>(plan, list);
  tabulate_entries(step);
  step.lengths = Array<std::uint16_t>(step.units);
  std::uint16_t* out = step.lengths.data();
  for_each_entry(*step.list, [&](int64_t, int64_t length) { *out++ = static_cast<std::uint16_t>(length); });
  step.kernels = ragged_kernels(typical, step.swap > 1);
  // A processor learns the branches of a shorter list.
  constexpr int64_t unpredictable = 4096;
  const Kernels sorting = sorting_kernels();
  const bool has_short_runs = !list->child && list->size / list->count <= 2 * line_size;
  if (sorting[Pack] != nullptr && step.swap == 1 && has_short_runs && list->count >= unpredictable) {
    step.kernels[Pack] = sorting[Pack];
    if (list->monotonic) step.kernels[Unpack] = sorting[Unpack];
  }
  return step;
}

/// What plain moves cost for the runs of a period, in half cycles.
int64_t moves_in(const Node& period) {
  int64_t moves = 0;
  for_each_run(period, [&](int64_t, int64_t length, Element) {
    moves += std::has_single_bit(as_size(length)) ? 2 : 3;
  });
  return moves;
}

ShuffleStep& add_shuffle_step(Plan& plan, const LoopStep& loop, int64_t periods, int64_t vectors) {
  auto& step = plan.steps.add<ShuffleStep>();
  static_cast<LoopStep&>(step) = loop;
  const Node& body = *step.body;
  const int64_t width = target().shuffle_width;
  step.periods = periods;
  // The window reaches from the first period towards the later ones.
  step.window_offset = step.stride > 0 ? body.lower : body.upper - (vectors * width);
  step.reserve = std::max({periods, divide_up(width, body.size),
                           1 + divide_up((vectors * width) - body.span(), std::abs(step.stride))});
  if (step.stride > 0 && periods * step.stride % width == 0) {
    step.slack = (vectors * width) - ((periods - 1) * step.stride) - body.span();
  }
  std::size_t filled = 0;
  for_each_run(body, [&](int64_t offset, int64_t length, Element element) {
    const int flip = swap_width(element, plan.swap) - 1;
    for (int64_t i = 0; i < length; ++i)
      step.window_byte[filled++] = static_cast<std::uint8_t>(offset + (i ^ flip) - step.window_offset);
  });
  const std::size_t size = as_size(periods * body.size);
  for (std::size_t i = filled; i < size; ++i)
    step.window_byte[i] = static_cast<std::uint8_t>(step.window_byte[i - filled] + step.stride);
  step.packed_byte.fill(ShuffleStep::unselected);
  for (std::size_t i = 0; i < size; ++i)
    step.packed_byte[ShuffleStep::max_width + step.window_byte[i]] = static_cast<std::uint8_t>(i);
  return step;
}

const Step& plan_wide(Plan& plan, const NodePtr& list) {
  auto& step = add_list_step<ListStep>(plan, list);
  step.kernels = wide_kernels(step.swap > 1);
  return step;
}

}  // namespace

int swap_width(Element element, Swap swap) {
  if (swap == Swap::No || std::endian::native == std::endian::big) return 1;
  return element.size / traits_of(element).parts;
}

bool fits_table(const Node& node) { return node.span() <= INT32_MAX; }

void tabulate_entries(TableStep& step) {
  std::ranges::transform(step.list->offsets, allocate_offsets(step, step.list->count),
                         [](int64_t offset) { return static_cast<std::int32_t>(offset); });
}

const Step& plan_run_list(Plan& plan, const NodePtr& node) {
  const Node& list = *node;
  if (!fits_table(list)) return plan_wide(plan, node);
  int64_t shortest = list.size_of(0);
  int64_t longest = shortest;
  if (!list.child) {
    for_each_entry(list, [&](int64_t, int64_t length) {
      shortest = std::min(shortest, length);
      longest = std::max(longest, length);
    });
  }
  // Costs in half cycles, measured on Zen 4.
  const int64_t typical = std::min(longest, 4 * list.size / list.count);
  const int64_t ragged_cost = list.count * (!target().masks ? 16 : typical <= 32 ? 6 : 9);
  const int64_t pieces_cost = 3 * std::min(list.size / shortest, 8 * list.count);
  const bool can_window =
      list.monotonic && swap_width(list.element, plan.swap) == 1 && window_kernels()[Pack] != nullptr;
  const int64_t windows_cost = can_window ? 9 * (divide_up(list.span(), 64) + 1) : INT64_MAX;
  const auto is_whole_pieces = [=](int64_t end) { return end % shortest == 0; };
  if (pieces_cost <= std::min(ragged_cost, windows_cost) && std::ranges::all_of(list.ends, is_whole_pieces))
    return plan_pieces(plan, node, shortest);
  if (windows_cost < ragged_cost) return plan_windows(plan, list);
  return longest <= UINT16_MAX ? plan_ragged(plan, node, typical) : plan_wide(plan, node);
}

ShuffleStep* plan_shuffle(Plan& plan, const LoopStep& loop) {
  const Node& body = *loop.body;
  const int64_t width = target().shuffle_width;
  const int64_t reach = width * ShuffleStep::max_vectors;
  if (body.size > width || loop.stride > reach || loop.stride < -reach) return nullptr;
  const int64_t distance = std::abs(loop.stride);
  if (distance < body.span()) return nullptr;

  // Costs in half cycles, measured on Zen 4.
  const auto cost = [&](Direction direction, int64_t vectors) {
    if (width < 64) return 2 * vectors;
    return direction == Pack ? 3 + (4 * vectors) : 1 + (5 * vectors);
  };
  int64_t periods = 0;
  int64_t vectors = 1;
  for (int64_t candidate = 1; candidate <= ShuffleStep::max_vectors; ++candidate) {
    if (candidate * width < body.span()) continue;
    const int64_t fitting =
        std::min({width / body.size, 1 + (((candidate * width) - body.span()) / distance), loop.units});
    if (fitting * cost(Pack, vectors) > periods * cost(Pack, candidate))
      std::tie(periods, vectors) = std::pair(fitting, candidate);
  }
  if (periods == 0 || (!target().masks && loop.units < 16 * periods)) return nullptr;
  Kernels kernels = shuffle_kernels(static_cast<int>(vectors));
  const int64_t moves = periods * moves_in(body) * (plan.swap == Swap::Yes ? 2 : 1);
  for (const Direction direction : {Pack, Unpack}) {
    if (moves <= cost(direction, vectors)) kernels[direction] = nullptr;
  }
  if (kernels == Kernels{}) return nullptr;
  ShuffleStep& step = add_shuffle_step(plan, loop, periods, vectors);
  step.kernels = kernels;
  return &step;
}

}  // namespace typeflat::detail
