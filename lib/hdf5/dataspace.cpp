#include "level.hpp"
#include "listing.hpp"

namespace typeflat::hdf5 {
namespace {

using namespace detail;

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
      succeeded(H5Sselect_hyperslab(dataspace, slab == slabs.data() ? H5S_SELECT_SET : H5S_SELECT_OR, slab,
                                    slab + rank, slab + (2 * rank), slab + (3 * rank)),
                "H5Sselect_hyperslab");
    }
    return;
  }
  const Handle other(H5Scopy(dataspace), "H5Scopy");
  select(other.get(), rank, slabs.subspan(count / 2 * 4 * rank));
  select(dataspace, rank, slabs.first(count / 2 * 4 * rank));
  succeeded(H5Smodify_select(dataspace, H5S_SELECT_OR, other.get()), "H5Smodify_select");
}

}  // namespace

Handle::Handle(hid_t id, const char* call) : id_(succeeded(id, call)) {}

Selection selection_of(hid_t dataspace) { return Listing(dataspace).selection(); }

Handle dataspace_of(const Selection& selection) {
  const Shape& shape = selection.shape();
  const std::size_t rank = shape.rank();
  Handle dataspace(
      H5Screate_simple(static_cast<int>(rank), in_hdf5_order(shape, shape.sizes()).data(), nullptr),
      "H5Screate_simple");
  if (selection.element_count() == 0) {
    succeeded(H5Sselect_none(dataspace.get()), "H5Sselect_none");
  } else if (const auto* const offsets = selection.point_offsets()) {
    std::vector<hsize_t> points;
    for (const int64_t offset : *offsets)
      std::copy_n(in_hdf5_order(shape, shape.coordinates_of(offset)).begin(), rank,
                  std::back_inserter(points));
    succeeded(H5Sselect_elements(dataspace.get(), H5S_SELECT_SET, offsets->size(), points.data()),
              "H5Sselect_elements");
  } else if (selection.element_count() < shape.element_count()) {
    if (selection.as_set()->paths > 1) require_listable(selection.as_set()->blocks);
    std::vector<hsize_t> path(4 * rank);
    std::vector<hsize_t> slabs;
    collect(*selection.as_set(), 0, path, slabs);
    select(dataspace.get(), rank, slabs);
  }
  return dataspace;
}

}  // namespace typeflat::hdf5
