#include "tables.hpp"

#include <bit>
#include <numeric>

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

std::int32_t* allocate_offsets(Step& step, int64_t units) {
  step.units = units;
  step.own_offsets = Array<std::int32_t>(units);
  step.offsets = step.own_offsets.data();
  return step.own_offsets.data();
}

/// Cuts every run into pieces of `length`.
void plan_pieces(Step& step, int64_t length) {
  step.length = step.unit_size = length;
  std::int32_t* out = allocate_offsets(step, step.size / length);
  for_each_entry(*step.list, [&](int64_t offset, int64_t size) {
    for (int64_t done = 0; done < size; done += length) *out++ = static_cast<std::int32_t>(offset + done);
  });
  step.kernels = listed_kernels(length, step.swap > 1);
}

/// Covers a dense, monotonic list with a bit for each byte.
void plan_windows(Step& step) {
  constexpr int64_t width = 64;
  const int64_t all = divide_up(step.list->span(), width);
  step.masks = Array<std::uint64_t>(all + 1);
  std::ranges::fill(step.masks, 0);
  std::uint64_t* const masks = step.masks.data();
  // Flipping a bit at both ends of each run, then summing the flips, needs no branch on where runs end.
  const auto flip = [&](int64_t offset) { masks[as_size(offset) / width] ^= std::uint64_t{1} << (offset % width); };
  for_each_entry(*step.list, [&](int64_t offset, int64_t length) {
    flip(offset);
    flip(offset + length);
  });
  std::int32_t* const offsets = allocate_offsets(step, all);
  step.own_ends = Array<int64_t>(all);
  step.ends = step.own_ends.data();
  step.unit_size = step.units = 0;
  std::uint64_t inside = 0;
  for (int64_t i = 0, size = 0; i < all; ++i) {
    std::uint64_t mask = masks[i];
    for (int shift = 1; shift < width; shift *= 2) mask ^= mask << shift;
    mask ^= inside;
    inside = 0 - (mask >> (width - 1));
    masks[step.units] = mask;
    offsets[step.units] = static_cast<std::int32_t>(i * width);
    step.own_ends[step.units] = size += std::popcount(mask);
    step.units += mask != 0 ? 1 : 0;
  }
  step.kernels = window_kernels();
}

void plan_ragged(Step& step, int64_t longest) {
  tabulate_entries(step);
  step.lengths = Array<std::uint16_t>(step.units);
  std::uint16_t* out = step.lengths.data();
  for_each_entry(*step.list, [&](int64_t, int64_t length) { *out++ = static_cast<std::uint16_t>(length); });
  step.kernels = ragged_kernels(std::min(longest, 4 * step.size / step.units), step.swap > 1);
}

/// The plain moves that the runs of a period take.
int64_t moves_in(const Node& period) {
  int64_t moves = 0;
  for_each_run(period, [&](int64_t, int64_t length, Element) { moves += std::has_single_bit(as_size(length)) ? 1 : 2; });
  return moves;
}

std::unique_ptr<ShuffleTable> make_shuffle_table(const Step& step, int64_t periods, int64_t vectors, Swap swap) {
  const Node& body = *step.body;
  const int64_t width = target().shuffle_width;
  auto table = std::make_unique<ShuffleTable>();
  table->periods = periods;
  // The window reaches from the first period towards the later ones.
  table->window_offset = step.stride > 0 ? body.lower : body.upper - (vectors * width);
  table->reserve = std::max({periods, divide_up(width, body.size), 1 + divide_up((vectors * width) - body.span(), std::abs(step.stride))});
  std::size_t filled = 0;
  for_each_run(body, [&](int64_t offset, int64_t length, Element element) {
    const int flip = swap_width(element, swap) - 1;
    for (int64_t i = 0; i < length; ++i) table->window_byte[filled++] = static_cast<std::uint8_t>(offset + (i ^ flip) - table->window_offset);
  });
  const std::size_t size = as_size(periods * body.size);
  for (std::size_t i = filled; i < size; ++i) table->window_byte[i] = static_cast<std::uint8_t>(table->window_byte[i - filled] + step.stride);
  const int shift = std::countr_zero(as_size(width));
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t byte = table->window_byte[i];
    table->packed_byte[byte] = static_cast<std::uint8_t>(i);
    table->selected[byte >> shift] |= std::uint64_t{1} << (byte & as_size(width - 1));
  }
  return table;
}

}  // namespace

int swap_width(Element element, Swap swap) {
  if (swap == Swap::No || std::endian::native == std::endian::big) return 1;
  return element.size / traits_of(element).parts;
}

bool fits_table(const Node& node) { return node.span() <= INT32_MAX; }

void tabulate_entries(Step& step) {
  std::ranges::transform(step.list->offsets, allocate_offsets(step, step.list->count),
                         [](int64_t offset) { return static_cast<std::int32_t>(offset); });
}

void plan_run_list(Step& step) {
  const Node& list = *step.list;
  step.kernels = wide_kernels(step.swap > 1);
  if (!fits_table(list)) return;
  if (list.monotonic && step.swap == 1 && list.span() <= 32 * list.count && window_kernels()[Pack] != nullptr) {
    return plan_windows(step);
  }
  if (list.child) return plan_pieces(step, list.child->size);
  int64_t shortest = list.size;
  int64_t longest = 0;
  for_each_entry(list, [&](int64_t, int64_t length) {
    shortest = std::min(shortest, length);
    longest = std::max(longest, length);
  });
  // Equal elements that happen to touch are still moved fastest one by one.
  const int64_t most_pieces = (target().masks ? 2 : 6) * list.count;
  if (list.size / shortest <= most_pieces && std::ranges::all_of(list.ends, [=](int64_t end) { return end % shortest == 0; })) {
    return plan_pieces(step, shortest);
  }
  if (longest <= UINT16_MAX) plan_ragged(step, longest);
}

void plan_shuffle(Step& step, Swap swap) {
  const Node& body = *step.body;
  const int64_t width = target().shuffle_width;
  const int64_t reach = width * ShuffleTable::max_vectors;
  if (body.size > width || step.stride > reach || step.stride < -reach) return;
  const int64_t distance = std::abs(step.stride);
  if (distance < body.span()) return;

  // Costs in plain moves, measured on Zen 4.
  const auto cost = [&](Direction direction, int64_t vectors) { return width == 64 ? (direction == Pack ? 2 + (2 * vectors) : 1 + (3 * vectors)) : 1 + vectors; };
  int64_t periods = 0;
  int64_t vectors = 1;
  for (int64_t candidate = 1; candidate <= ShuffleTable::max_vectors; ++candidate) {
    if (candidate * width < body.span()) continue;
    const int64_t fitting = std::min({width / body.size, 1 + (((candidate * width) - body.span()) / distance), step.units});
    if (fitting * cost(Pack, vectors) > periods * cost(Pack, candidate)) std::tie(periods, vectors) = std::pair(fitting, candidate);
  }
  if (periods == 0 || (!target().masks && step.units < 16 * periods)) return;
  const Kernels kernels = shuffle_kernels(static_cast<int>(vectors));
  const int64_t moves = periods * moves_in(body) * (swap == Swap::Yes ? 2 : 1);
  for (const Direction direction : {Pack, Unpack}) {
    if (kernels[direction] == nullptr || moves <= cost(direction, vectors)) continue;
    if (!step.shuffle) step.shuffle = make_shuffle_table(step, periods, vectors, swap);
    step.kernels[direction] = kernels[direction];
  }
}

}  // namespace typeflat::detail
