#include "sorted_cells.hpp"

#include <numeric>

#include "normalise.hpp"
#include "radix_sort.hpp"

namespace typeflat::detail {
namespace {

/// Longer runs are copied as fast without a table of their own.
constexpr int64_t largest_cell = 64;
constexpr int64_t most_cells_in_a_run = 4;
/// The runs from which the size of a cell is guessed.
constexpr int64_t runs_sampled = 64;
/// A sparser list is sorted sooner than a bit is kept for each cell of the array.
constexpr int64_t sparsest_marked = 16;

/// Tables are reached at random, so they are prefetched this many cells ahead.
constexpr std::size_t cells_ahead = 64;

/// Divides multiples of a number with one multiplication. Any other value gives more than 2^64 / divisor.
class ExactDivision {
 public:
  explicit ExactDivision(int64_t divisor) : shift_(std::countr_zero(as_size(divisor))) {
    const std::uint64_t odd = as_size(divisor) >> shift_;
    while (odd * inverse_ != 1) inverse_ *= 2 - (odd * inverse_);
  }
  std::uint64_t operator()(int64_t value) const { return std::rotr(as_size(value) * inverse_, shift_); }

 private:
  int shift_;
  std::uint64_t inverse_ = 1;
};

/// A list of runs as cells of an array that starts at its lowest offset.
struct CellList {
  const Node& list;
  int64_t size;  ///< Of a cell.
  int64_t count = list.size / size;
  int64_t in_array = list.span() / size;

  /// Each cell's place in the array. Empty if a run is not whole cells.
  template <class Place>
  [[nodiscard]] Array<Place> places() const {
    const ExactDivision in_cells(size);
    const int64_t* const ends = list.ends.data();
    const int64_t lower = list.lower;
    const std::uint64_t limit = as_size(in_array);
    const int64_t even_length = list.size_of(0);
    Array<Place> all(count);
    Place* out = all.data();
    for (int64_t i = 0, position = 0; const int64_t offset : list.offsets) {
      const int64_t length = ends != nullptr ? ends[i++] - position : even_length;
      position += length;
      const std::uint64_t first = in_cells(offset - lower);
      const std::uint64_t cells = in_cells(length);
      if (first >= limit || cells > limit - first) return {};
      *out++ = static_cast<Place>(first);
      if (cells == 1) [[likely]]
        continue;
      for (std::uint64_t next = 1; next < cells; ++next) *out++ = static_cast<Place>(first + next);
    }
    return all;
  }
};

/// Calls `visit(i, entry)` for each of `keys` in turn, with the entry of a table that `entry_of(key)` gives.
template <class EntryOf, class Visit>
void visit_entries(std::span<const std::uint32_t> keys, EntryOf entry_of, Visit visit) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i + cells_ahead < keys.size()) __builtin_prefetch(entry_of(keys[i + cells_ahead]), 0, 2);
    visit(i, *entry_of(keys[i]));
  }
}

/// `std::popcount` is a call where the processor's baseline lacks the instruction.
std::uint32_t bits_set(std::uint32_t bits) {
  bits -= (bits >> 1) & 0x55555555U;
  bits = (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
  return (((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U) >> 24;
}

/// A bit for each of some neighbouring cells of the array.
struct Marks {
  static constexpr unsigned width = 32;
  std::uint32_t picked;
  std::uint32_t picked_before;

  /// A bit for each cell that starts a run or a gap. `last` is the word before.
  [[nodiscard]] std::uint32_t edges(std::uint32_t last) const {
    return picked ^ ((picked << 1) | (last >> (width - 1)));
  }
};

NodePtr marked_runs(const Array<Marks>& marks, int64_t cell_size) {
  int64_t edges = 0;
  for (std::uint32_t last = 0; const Marks& word : marks)
    edges += bits_set(word.edges(std::exchange(last, word.picked)));
  Array<int64_t> starts(edges / 2);
  Array<int64_t> ends(edges / 2);
  const std::array sides{starts.data(), ends.data()};
  std::size_t edge = 0;
  std::uint32_t last = 0;
  for (int64_t i = 0; i < marks.size(); last = marks[i++].picked) {
    for (std::uint32_t left = marks[i].edges(last); left != 0; left &= left - 1, ++edge)
      sides[edge % 2][edge / 2] = ((i * Marks::width) + std::countr_zero(left)) * cell_size;
  }
  for (int64_t i = 0, size = 0; i < ends.size(); ++i) ends[i] = size += ends[i] - starts[i];
  return make_merged_runs(std::move(starts), std::move(ends), Basic::Byte).node;
}

/// A cell's place in the sorted list is the number of marks before its own.
bool sort_by_marks(const CellList& cells, Sorted& sorted) {
  Array<std::uint32_t> all_places = cells.places<std::uint32_t>();
  const std::span places(all_places.data(), as_size(all_places.size()));
  // With a word to spare, the last run ends inside.
  Array<Marks> all((cells.in_array / Marks::width) + 1);
  std::ranges::fill(all, Marks{});
  const auto marks_of = [marks = all.data()](std::uint32_t place) { return marks + (place / Marks::width); };
  const auto bit_of = [=](std::size_t i) { return std::uint32_t{1} << (places[i] % Marks::width); };
  visit_entries(places, marks_of, [=](std::size_t i, Marks& word) { word.picked |= bit_of(i); });
  std::uint32_t picked = 0;
  for (Marks& word : all) word.picked_before = std::exchange(picked, picked + bits_set(word.picked));
  if (picked != cells.count) return false;

  visit_entries(places, marks_of, [=](std::size_t i, Marks word) {
    places[i] = word.picked_before + bits_set(word.picked & (bit_of(i) - 1));
  });
  sorted.cells = Array<std::uint32_t>(cells.count);
  visit_entries(
      places, [out = sorted.cells.data()](std::uint32_t place) { return out + place; },
      [](std::size_t i, std::uint32_t& index) { index = static_cast<std::uint32_t>(i); });
  all_places = {};
  sorted.file = marked_runs(all, cells.size);
  return true;
}

/// Sorts words that hold a cell's place above its index.
bool sort_by_digits(const CellList& cells, Sorted& sorted) {
  const int shift = 64 - std::countl_zero(as_size(cells.count));
  if (std::countl_zero(as_size(cells.in_array)) < shift) return false;
  Array<std::uint64_t> words = cells.places<std::uint64_t>();
  if (words.empty()) return false;
  for (std::uint64_t index = 0; std::uint64_t& word : words) word = (word << shift) | index++;
  const auto place_of = [=](std::uint64_t word) { return word >> shift; };
  radix_sort(words, place_of);
  if (std::ranges::adjacent_find(words, {}, place_of) != words.end()) return false;

  sorted.cells = Array<std::uint32_t>(cells.count);
  const auto run_at = [&](int64_t i) {
    sorted.cells[i] = static_cast<std::uint32_t>(words[i] - (place_of(words[i]) << shift));
    return Segment{static_cast<int64_t>(place_of(words[i])) * cells.size, cells.size};
  };
  sorted.file = make_runs(cells.count, run_at, Basic::Byte).node;
  return true;
}

}  // namespace

std::unique_ptr<Sorted> sort_cells(const Node& request) {
  if (!request.is_list_of_runs() || request.kind == Kind::Repeat) return nullptr;
  int64_t size = request.size;
  for (int64_t i = 0; i < std::min(request.count, runs_sampled); ++i)
    size = std::gcd(size, request.size_of(i));
  const CellList cells{request, size};
  if (size > largest_cell ||
      cells.count > std::min(most_cells_in_a_run * request.count, Layout::max_list_size))
    return nullptr;
  auto sorted = std::make_unique<Sorted>();
  sorted->cell_size = size;
  const bool is_dense = cells.in_array <= std::min<int64_t>(sparsest_marked * cells.count, UINT32_MAX);
  const auto sort = is_dense ? sort_by_marks : sort_by_digits;
  return sort(cells, *sorted) ? std::move(sorted) : nullptr;
}

}  // namespace typeflat::detail
