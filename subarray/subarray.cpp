#include "typeflat/subarray.hpp"

#include "layout_data.hpp"
#include "normalise.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// The indices chosen along one dimension: blocks of `block`, `step` apart from `start`, up to `size`.
struct Axis {
  int64_t size;
  int64_t start;
  int64_t block;
  int64_t step;
};

Placed select(const Axis& axis, int64_t stride, const Placed& inner) {
  if (axis.start >= axis.size || axis.block == 0) return {};
  const int64_t available = axis.size - axis.start;
  const int64_t whole = available < axis.block ? 0 : ((available - axis.block) / axis.step) + 1;
  const int64_t rest = (available - 1) / axis.step < whole ? 0 : available - (whole * axis.step);
  const auto blocks = [&](int64_t first, int64_t count, int64_t length) {
    const NodePtr node =
        make_repeat(count, count > 1 ? axis.step * stride : 0, make_repeat(length, stride, inner.node));
    return Placed{add(inner.offset, first * stride), node};
  };
  if (rest == 0) return blocks(axis.start, whole, axis.block);
  const Placed tail = blocks(axis.size - rest, 1, rest);
  return whole == 0 ? tail : make_sequence({blocks(axis.start, whole, axis.block), tail}, Typing::Typed);
}

Layout select(std::vector<Axis> axes, const Layout& type, Order order) {
  if (order == Order::C) std::ranges::reverse(axes);
  Placed pattern = type.data().typed;
  int64_t stride = type.extent();
  for (const Axis& axis : axes) {
    const int64_t extent = multiply(stride, axis.size);
    pattern = select(axis, stride, pattern);
    stride = extent;
  }
  return make_layout(std::move(pattern), {0, stride});
}

Axis distributed_axis(const DistributedDimension& dimension, int64_t coordinate, int64_t index) {
  const auto [size, distribution, processes, requested] = dimension;
  if (size < 0) fail(ErrorClass::Arg, "darray dimension ", index, " has a negative size: ", size);
  // As in the standard, an undistributed dimension is one block, which the first process holds.
  int64_t block = size;
  if (distribution != Distribution::None) {
    const int64_t fair_share = divide_up(size, processes);
    if (requested == DistributedDimension::default_block) {
      block = distribution == Distribution::Block ? fair_share : 1;
    } else if (requested <= 0 || (distribution == Distribution::Block && requested < fair_share)) {
      fail(ErrorClass::Arg, "darray dimension ", index, ": ", processes, " blocks of ", requested,
           " cannot cover ", size, " elements");
    } else {
      block = requested;
    }
  }
  const auto capped = [&](int64_t blocks) {
    return block > 0 && blocks > size / block ? size : blocks * block;
  };
  return {size, capped(coordinate), std::min(block, size), capped(processes)};
}

}  // namespace

Layout subarray(Indices sizes, Indices subsizes, Indices starts, const Layout& type, Order order) {
  if (subsizes.size() != sizes.size() || starts.size() != sizes.size()) {
    fail(ErrorClass::Arg, "subarray has ", sizes.size(), " sizes, ", subsizes.size(), " subsizes and ",
         starts.size(), " starts");
  }
  std::vector<Axis> axes;
  axes.reserve(as_size(sizes.size()));
  for (int64_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < 0 || subsizes[i] < 0 || starts[i] < 0 || subsizes[i] > sizes[i] - starts[i]) {
      fail(ErrorClass::Arg, "subarray is outside its array in dimension ", i, ": start ", starts[i],
           ", subsize ", subsizes[i], ", size ", sizes[i]);
    }
    axes.push_back({sizes[i], starts[i], subsizes[i], sizes[i]});
  }
  return select(std::move(axes), type, order);
}

Layout darray(int64_t rank, std::span<const DistributedDimension> dimensions, const Layout& type,
              Order order) {
  std::vector<Axis> axes(dimensions.size());
  int64_t grid = 1;
  for (int64_t i = std::ssize(dimensions) - 1; i >= 0; --i) {
    const DistributedDimension& dimension = dimensions[as_size(i)];
    if (dimension.processes < 1)
      fail(ErrorClass::Arg, "darray dimension ", i, " has ", dimension.processes, " processes");
    axes[as_size(i)] =
        distributed_axis(dimension, std::max<int64_t>(rank, 0) / grid % dimension.processes, i);
    grid = multiply(grid, dimension.processes);
  }
  if (rank < 0 || rank >= grid)
    fail(ErrorClass::Arg, "darray rank ", rank, " is outside its grid of ", grid, " processes");
  return select(std::move(axes), type, order);
}

}  // namespace typeflat
