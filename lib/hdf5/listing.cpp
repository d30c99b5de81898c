#include "listing.hpp"

#include "array.hpp"
#include "level.hpp"

namespace typeflat::detail {
namespace {

Coordinates coordinates_of(const Sizes& values, std::size_t rank) {
  return Coordinates(std::span(reinterpret_cast<const std::make_signed_t<hsize_t>*>(values.data()), rank));
}

Shape shape_of(hid_t dataspace) {
  require_identifier(dataspace, H5I_DATASPACE, "dataspace");
  Sizes sizes;
  const int rank =
      succeeded(H5Sget_simple_extent_dims(dataspace, sizes.data(), nullptr), "H5Sget_simple_extent_dims");
  return Shape(coordinates_of(sizes, as_size(rank)));
}

/// HDF5 lists coordinates without the dataspace's offset, and has no call that returns it. Its bounds include
/// it, so the lowest listed index of each dimension tells it.
int64_t lowest_in(std::span<const int64_t> corners, std::size_t rank, std::size_t dimension) {
  int64_t lowest = INT64_MAX;
  for (std::size_t i = dimension; i < corners.size(); i += rank) lowest = std::min(lowest, corners[i]);
  return lowest;
}

/// From blocks as pairs of corners, in the order of HDF5's own tree, that agree in the dimensions before
/// `depth`.
LevelPtr set_of(const Shape& shape, const Coordinates& offset, std::span<const int64_t> blocks,
                std::size_t depth) {
  const std::size_t rank = shape.rank();
  if (depth == rank) return one_element();
  LevelBuilder out;
  for (int64_t end = 0; !blocks.empty();) {
    const int64_t first = blocks[depth] + offset[depth];
    const int64_t last = blocks[rank + depth] + offset[depth];
    if (first < end || last >= shape.sizes()[depth]) {
      fail(ErrorClass::Arg, "outside the array, or out of order, in dimension ", depth, ": indices ", first,
           " to ", last, ", size ", shape.sizes()[depth]);
    }
    std::size_t taken = 2 * rank;
    while (taken < blocks.size() && blocks[taken + depth] == blocks[depth]) taken += 2 * rank;
    out.add(first, last + 1 - first, set_of(shape, offset, blocks.first(taken), depth + 1));
    blocks = blocks.subspan(taken);
    end = last + 1;
  }
  return out.finish();
}

/// HDF5 1.10 can corrupt its description of a union.
void require_consistent(int64_t counted, int64_t described) {
  if (counted != described) {
    fail(ErrorClass::Arg, "HDF5 contradicts itself on this dataspace: it counts ", counted,
         " selected elements and describes ", described);
  }
}

/// Linear offsets of `points`, and the lowest index in each dimension. `Rank` is 0 for any.
template <std::size_t Rank, class Offset>
void linearise(std::span<const int64_t> points, const Coordinates& strides, Coordinates& lowest,
               Offset* out) {
  const std::size_t rank = Rank != 0 ? Rank : strides.size();
  std::array<int64_t, Rank != 0 ? Rank : Coordinates::max_rank> low{};
  auto pitch = low;
  std::copy_n(lowest.begin(), rank, low.begin());
  std::copy_n(strides.begin(), rank, pitch.begin());
  for (const int64_t* point = points.data(); point != std::to_address(points.end()); point += rank) {
    std::uint64_t place = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < rank; ++i) {
      low[i] = std::min(low[i], point[i]);
      place += as_size(point[i]) * as_size(pitch[i]);
    }
    *out++ = static_cast<Offset>(place);
  }
  std::copy_n(low.begin(), rank, lowest.begin());
}

}  // namespace

void require_listable(int64_t blocks) {
  if (blocks > Selection::max_irregular_blocks) {
    fail(ErrorClass::Count, "HDF5 keeps an irregular selection block by block, and ", blocks,
         " are too many: the limit is ", Selection::max_irregular_blocks);
  }
}

Listing::Listing(hid_t id) : dataspace(id), shape(shape_of(id)), elements(H5Sget_select_npoints(id)) {
  if (elements < 0) fail(ErrorClass::Arg, "the dataspace's selection is unlimited, or too large to count");
  if (elements == 0) return;
  const H5S_sel_type type = H5Sget_select_type(dataspace);
  kind = type == H5S_SEL_POINTS ? Points : type == H5S_SEL_HYPERSLABS ? Blocks : All;
  if (kind == Blocks && succeeded(H5Sis_regular_hyperslab(dataspace), "H5Sis_regular_hyperslab") > 0) {
    read_regular();
  } else if (kind != All) {
    read_bounds();
  }
}

void Listing::read_bounds() {
  Sizes lower;
  Sizes upper;
  std::fill_n(upper.begin(), shape.rank(), HSIZE_UNDEF);
  if (H5Sget_select_bounds(dataspace, lower.data(), upper.data()) < 0) {
    // HDF5 stops at the first dimension that is out of bounds.
    fail(ErrorClass::Arg, "the dataspace's offset moves its selection below index 0 in dimension ",
         std::find(upper.begin(), upper.begin() + shape.rank(), HSIZE_UNDEF) - upper.begin());
  }
  for (std::size_t i = 0; i < shape.rank(); ++i) upper[i] += 1 - lower[i];
  slab.start = coordinates_of(lower, shape.rank());
  shape.require_inside(slab.start, coordinates_of(upper, shape.rank()));
}

void Listing::read_regular() {
  kind = Regular;
  std::array<Sizes, 4> values;
  succeeded(H5Sget_regular_hyperslab(dataspace, values[0].data(), values[1].data(), values[2].data(),
                                     values[3].data()),
            "H5Sget_regular_hyperslab");
  const std::size_t rank = shape.rank();

  hsize_t described = 1;
  for (std::size_t i = 0; i < rank; ++i) described *= values[2][i] * values[3][i];
  require_consistent(elements, static_cast<int64_t>(described));
  read_bounds();
  slab.stride = coordinates_of(values[1], rank);
  slab.count = coordinates_of(values[2], rank);
  slab.block = coordinates_of(values[3], rank);
  Coordinates reach = slab.count;
  for (std::size_t i = 0; i < rank; ++i) reach[i] = ((slab.count[i] - 1) * slab.stride[i]) + slab.block[i];
  shape.require_inside(slab.start, reach);
}

template <class Offset>
void Listing::read_points(int64_t element_size, Offset* out) const {
  const std::size_t rank = shape.rank();
  Array<int64_t> points(multiply(elements, static_cast<int64_t>(rank)));
  succeeded(H5Sget_select_elem_pointlist(dataspace, 0, static_cast<hsize_t>(elements),
                                         reinterpret_cast<hsize_t*>(points.data())),
            "H5Sget_select_elem_pointlist");
  Coordinates pitches = shape.strides();
  for (int64_t& pitch : pitches) pitch *= element_size;
  Coordinates lowest = Coordinates::filled(rank, INT64_MAX);
  constexpr std::array by_rank{linearise<0, Offset>, linearise<1, Offset>, linearise<2, Offset>,
                               linearise<3, Offset>};
  by_rank[rank < by_rank.size() ? rank : 0]({points.begin(), points.end()}, pitches, lowest, out);
  std::uint64_t shift = 0;
  for (std::size_t i = 0; i < rank; ++i) shift += as_size(slab.start[i] - lowest[i]) * as_size(pitches[i]);
  for (int64_t i = 0; shift != 0 && i < elements; ++i) out[i] = static_cast<Offset>(as_size(out[i]) + shift);
}
template void Listing::read_points(int64_t, std::int32_t*) const;

Selection Listing::blocks() const {
  const int64_t count = succeeded(H5Sget_select_hyper_nblocks(dataspace), "H5Sget_select_hyper_nblocks");
  require_listable(count);
  Array<int64_t> corners(2 * count * static_cast<int64_t>(shape.rank()));
  succeeded(H5Sget_select_hyper_blocklist(dataspace, 0, static_cast<hsize_t>(count),
                                          reinterpret_cast<hsize_t*>(corners.data())),
            "H5Sget_select_hyper_blocklist");
  Coordinates offset = slab.start;
  for (std::size_t i = 0; i < shape.rank(); ++i) offset[i] -= lowest_in(corners, shape.rank(), i);
  Selection selection(shape, set_of(shape, offset, corners, 0));
  require_consistent(elements, selection.element_count());
  return selection;
}

Selection Listing::selection() const {
  if (kind == Regular) return Selection::hyperslab(shape, slab);
  if (kind == Blocks) return blocks();
  if (kind != Points) return kind == All ? Selection::all(shape) : Selection::none(shape);
  std::vector<int64_t> offsets(as_size(elements));
  read_points(1, offsets.data());
  return {shape, nullptr, std::make_shared<const std::vector<int64_t>>(std::move(offsets))};
}

}  // namespace typeflat::detail
