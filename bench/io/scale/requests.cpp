#include "requests.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "check.hpp"
#include "typeflat/core.hpp"

namespace typeflat::bench::scale {
namespace {

using detail::as_size;
using std::int64_t;

constexpr int64_t real_size = 8;
/// An SU(3) matrix of doubles for each direction.
constexpr int64_t site_size = real_size * 4 * 18;

Layout run_of(int64_t size) { return contiguous(size, Layout(Basic::Byte)); }

/// As square as it comes, with the most ranks along the slowest axis.
std::vector<int64_t> grid_of(int64_t ranks, std::size_t axes) {
  std::vector<int64_t> factors;
  for (int64_t factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) factors.insert(factors.begin(), factor);
  }
  std::vector<int64_t> grid(axes, 1);
  for (const int64_t factor : factors) *std::ranges::min_element(grid) *= factor;
  std::ranges::sort(grid, std::greater());
  return grid;
}

std::vector<Layout> blocks(int ranks, std::size_t axes, int64_t bytes, int64_t element_size) {
  const std::vector<int64_t> grid = grid_of(ranks, axes);
  const double elements = std::max(static_cast<double>(bytes) / static_cast<double>(element_size), 1.0);
  const std::vector<int64_t> block(axes, std::llround(std::pow(elements, 1 / static_cast<double>(axes))));
  std::vector<int64_t> sizes(axes);
  std::ranges::transform(grid, block, sizes.begin(), std::multiplies());
  std::vector<Layout> requests;
  for (int rank = 0; rank < ranks; ++rank) {
    std::vector<int64_t> starts(axes);
    int64_t rest = rank;
    for (std::size_t axis = axes; axis-- > 0; rest /= grid[axis])
      starts[axis] = rest % grid[axis] * block[axis];
    requests.push_back(subarray(sizes, block, starts, run_of(element_size)));
  }
  return requests;
}

/// Doubles, dealt out singly.
std::vector<Layout> interleave(int ranks, int64_t bytes) {
  const int64_t rows = detail::divide_up(bytes, real_size);
  std::vector<Layout> requests;
  requests.reserve(as_size(ranks));
  for (int rank = 0; rank < ranks; ++rank)
    requests.push_back(subarray({rows, ranks}, {rows, 1}, {0, rank}, run_of(real_size)));
  return requests;
}

/// Short runs of doubles, dealt out at random.
std::vector<Layout> irregular_map(int ranks, int64_t bytes) {
  constexpr int64_t largest_file = int64_t{1} << 30;
  constexpr std::uint64_t longest_run = 16;
  if (bytes > largest_file / ranks)
    detail::fail(ErrorClass::Arg, "a map is held as lists, so its file may have at most ", largest_file,
                 " bytes");
  std::mt19937_64 random(as_size(ranks));
  std::vector<std::vector<Segment>> lists(as_size(ranks));
  for (int64_t end = 0; end < bytes * ranks;) {
    const int64_t length = real_size * static_cast<int64_t>(1 + (random() % longest_run));
    lists[random() % lists.size()].push_back({end, length});
    end += length;
  }
  std::vector<Layout> requests(lists.size());
  std::ranges::transform(lists, requests.begin(), [](const auto& list) { return from_segments(list); });
  return requests;
}

}  // namespace

std::vector<Layout> requests_of(std::string_view shape, int ranks, int64_t bytes) {
  if (shape == "block3d") return blocks(ranks, 3, bytes, real_size);
  if (shape == "lattice4d") return blocks(ranks, 4, bytes, site_size);
  if (shape == "interleave") return interleave(ranks, bytes);
  if (shape == "map") return irregular_map(ranks, bytes);
  detail::fail(ErrorClass::Arg, "no shape is called \"", shape, '"');
}

}  // namespace typeflat::bench::scale
