#include "array.hpp"
#include "call.hpp"
#include "level.hpp"

namespace typeflat::hdf5 {
namespace {

using namespace detail;
using Sizes = std::array<hsize_t, H5S_MAX_RANK>;

Indices signed_view(const hsize_t* values, int64_t count) {
  return std::span(reinterpret_cast<const std::make_signed_t<hsize_t>*>(values), as_size(count));
}

/// HDF5 lists coordinates without the dataspace's offset, and has no call that returns it. Its bounds include
/// it.
Coordinates offset_of(hid_t dataspace, const Coordinates& lowest_listed) {
  Sizes lower;
  Sizes upper;
  checked(H5Sget_select_bounds(dataspace, lower.data(), upper.data()), "H5Sget_select_bounds");
  Coordinates offset = lowest_listed;
  for (std::size_t i = 0; i < offset.size(); ++i) offset[i] = static_cast<int64_t>(lower[i]) - offset[i];
  return offset;
}

/// Applies the dataspace's offset to a list of points.
void shift(hid_t dataspace, std::size_t rank, Array<hsize_t>& list) {
  Coordinates lowest = Coordinates::filled(rank, INT64_MAX);
  for (std::size_t i = 0; i < rank; ++i) {
    for (std::size_t k = i; k < as_size(list.size()); k += rank)
      lowest[i] = std::min(lowest[i], static_cast<int64_t>(list.data()[k]));
  }
  const Coordinates offset = offset_of(dataspace, lowest);
  for (std::size_t i = 0; i < rank; ++i) {
    for (std::size_t k = i; offset[i] != 0 && k < as_size(list.size()); k += rank)
      list.data()[k] += static_cast<hsize_t>(offset[i]);
  }
}

/// From blocks as pairs of corners, in the order of HDF5's own tree, that agree in the dimensions before
/// `depth`.
LevelPtr set_of(const Shape& shape, std::span<const hsize_t> blocks, std::size_t depth) {
  const std::size_t rank = shape.rank();
  if (depth == rank) return one_element();
  LevelBuilder out;
  for (int64_t end = 0; !blocks.empty();) {
    const auto first = static_cast<int64_t>(blocks[depth]);
    const auto last = static_cast<int64_t>(blocks[rank + depth]);
    if (first < end || last >= shape.sizes()[depth]) {
      fail(ErrorClass::Arg, "outside the array, or out of order, in dimension ", depth, ": indices ", first,
           " to ", last, ", size ", shape.sizes()[depth]);
    }
    std::size_t taken = 2 * rank;
    while (taken < blocks.size() && blocks[taken + depth] == blocks[depth]) taken += 2 * rank;
    out.add(first, last + 1 - first, set_of(shape, blocks.first(taken), depth + 1));
    blocks = blocks.subspan(taken);
    end = last + 1;
  }
  return out.finish();
}

Selection hyperslabs_of(hid_t dataspace, const Shape& shape, int64_t elements) {
  const auto rank = static_cast<int64_t>(shape.rank());
  if (checked(H5Sis_regular_hyperslab(dataspace), "H5Sis_regular_hyperslab") > 0) {
    std::array<Sizes, 4> values;
    checked(H5Sget_regular_hyperslab(dataspace, values[0].data(), values[1].data(), values[2].data(),
                                     values[3].data()),
            "H5Sget_regular_hyperslab");
    // HDF5 1.10 can corrupt its description of a union that it takes to be regular.
    hsize_t described = 1;
    for (std::size_t i = 0; i < shape.rank(); ++i) described *= values[2][i] * values[3][i];
    if (std::cmp_not_equal(described, elements)) {
      fail(ErrorClass::Arg, "HDF5 contradicts itself on this dataspace: it counts ", elements,
           " selected elements and describes ", described);
    }
    const auto coordinates = [&](const Sizes& sizes) { return Coordinates(signed_view(sizes.data(), rank)); };
    return Selection::hyperslab(
        shape, {offset_of(dataspace, Coordinates::filled(shape.rank(), 0)), coordinates(values[1]),
                coordinates(values[2]), coordinates(values[3])});
  }
  const int64_t count = checked(H5Sget_select_hyper_nblocks(dataspace), "H5Sget_select_hyper_nblocks");
  Array<hsize_t> blocks(multiply(count, 2 * rank));
  checked(H5Sget_select_hyper_blocklist(dataspace, 0, static_cast<hsize_t>(count), blocks.data()),
          "H5Sget_select_hyper_blocklist");
  shift(dataspace, shape.rank(), blocks);
  return {shape, set_of(shape, {blocks.begin(), blocks.end()}, 0)};
}

/// Slowest dimension first.
Sizes in_hdf5_order(const Shape& shape, const Coordinates& values) {
  Sizes sizes{};
  for (std::size_t level = 0; level < shape.rank(); ++level)
    sizes[level] = static_cast<hsize_t>(values[shape.dimension_at(level)]);
  return sizes;
}

/// Gathers one hyperslab for each path through the spans.
void collect(const Level& level, std::size_t depth, std::vector<hsize_t>& path, std::vector<hsize_t>& slabs) {
  if (level.spans.empty()) slabs.insert(slabs.end(), path.begin(), path.end());
  const std::size_t rank = path.size() / 4;
  for (const Span& span : level.spans) {
    for (std::size_t part = 0;
         const int64_t value : {span.start, std::max<int64_t>(span.stride, 1), span.count, span.block}) {
      path[(part++ * rank) + depth] = static_cast<hsize_t>(value);
    }
    collect(*span.below, depth + 1, path, slabs);
  }
}

/// Selects a union by halves, since HDF5 takes linear time to add each hyperslab.
void select(hid_t dataspace, std::size_t rank, std::span<const hsize_t> slabs) {
  const std::size_t count = slabs.size() / (4 * rank);
  if (count <= 16) {
    for (const hsize_t* slab = slabs.data(); slab != slabs.data() + slabs.size(); slab += 4 * rank) {
      checked(H5Sselect_hyperslab(dataspace, slab == slabs.data() ? H5S_SELECT_SET : H5S_SELECT_OR, slab,
                                  slab + rank, slab + (2 * rank), slab + (3 * rank)),
              "H5Sselect_hyperslab");
    }
    return;
  }
  const Handle other(H5Scopy(dataspace), "H5Scopy");
  select(other.get(), rank, slabs.subspan(count / 2 * 4 * rank));
  select(dataspace, rank, slabs.first(count / 2 * 4 * rank));
  checked(H5Smodify_select(dataspace, H5S_SELECT_OR, other.get()), "H5Smodify_select");
}

}  // namespace

Handle::Handle(hid_t id, const char* call) : id_(checked(id, call)) {}

Selection selection_of(hid_t dataspace) {
  require_identifier(dataspace, H5I_DATASPACE, "dataspace");
  Sizes sizes;
  const int rank =
      checked(H5Sget_simple_extent_dims(dataspace, sizes.data(), nullptr), "H5Sget_simple_extent_dims");
  const Shape shape(Coordinates(signed_view(sizes.data(), rank)));
  const int64_t count = checked(H5Sget_select_npoints(dataspace), "H5Sget_select_npoints");
  if (count == 0) return Selection::none(shape);
  const H5S_sel_type kind = H5Sget_select_type(dataspace);
  if (kind == H5S_SEL_HYPERSLABS) return hyperslabs_of(dataspace, shape, count);
  if (kind != H5S_SEL_POINTS) return Selection::all(shape);
  Array<hsize_t> points(multiply(count, rank));
  checked(H5Sget_select_elem_pointlist(dataspace, 0, static_cast<hsize_t>(count), points.data()),
          "H5Sget_select_elem_pointlist");
  shift(dataspace, shape.rank(), points);
  return Selection::points(shape, signed_view(points.data(), points.size()));
}

Handle dataspace_of(const Selection& selection) {
  const Shape& shape = selection.shape();
  const std::size_t rank = shape.rank();
  Handle dataspace(
      H5Screate_simple(static_cast<int>(rank), in_hdf5_order(shape, shape.sizes()).data(), nullptr),
      "H5Screate_simple");
  if (selection.element_count() == 0) {
    checked(H5Sselect_none(dataspace.get()), "H5Sselect_none");
  } else if (const auto* const offsets = selection.point_offsets()) {
    std::vector<hsize_t> points;
    for (const int64_t offset : *offsets)
      std::copy_n(in_hdf5_order(shape, shape.coordinates_of(offset)).begin(), rank,
                  std::back_inserter(points));
    checked(H5Sselect_elements(dataspace.get(), H5S_SELECT_SET, offsets->size(), points.data()),
            "H5Sselect_elements");
  } else if (selection.element_count() < shape.element_count()) {
    std::vector<hsize_t> path(4 * rank);
    std::vector<hsize_t> slabs;
    collect(*selection.as_set(), 0, path, slabs);
    select(dataspace.get(), rank, slabs);
  }
  return dataspace;
}

}  // namespace typeflat::hdf5
