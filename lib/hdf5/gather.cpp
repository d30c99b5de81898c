#include "buffer.hpp"
#include "kernels/kernels.hpp"
#include "listing.hpp"
#include "nest.hpp"
#include "typeflat/builders.hpp"

// One copy straight from HDF5's description, where compiling a Layout would cost more than it saves.
namespace typeflat::hdf5 {
namespace {

using namespace detail;

struct Copy {
  Direction direction;
  const Listing& listing;
  std::byte* array;
  int64_t element_size;
  std::byte* packed;

  [[nodiscard]] int64_t pitch(std::size_t dimension) const {
    return listing.shape.strides()[dimension] * element_size;
  }

  void through_layout() const {
    const Layout layout = listing.selection().layout(contiguous(element_size, Layout(Basic::Byte)));
    TypedBuffer("array", layout, array, 1).run(direction, packed);
  }

  void regular() const {
    const Hyperslab& slab = listing.slab;
    if (listing.elements / slab.block[slab.block.size() - 1] > Nest::many_runs) return through_layout();
    Nest nest(element_size);
    int64_t first = 0;
    int64_t packed_stride = element_size;
    for (std::size_t i = listing.shape.rank(); i-- > 0;) {
      first += slab.start[i] * pitch(i);
      for (const auto& [count, stride] :
           {std::pair(slab.block[i], int64_t{1}), {slab.count[i], slab.stride[i]}}) {
        if (count == 1) continue;
        const std::array strides{stride * pitch(i), packed_stride};
        nest.add(i, count, strides[direction], strides[1 - direction]);
        packed_stride *= count;
      }
    }
    direction == Pack ? nest.run(array, first, packed, 0) : nest.run(packed, 0, array, first);
  }

  void points() const {
    if (listing.shape.element_count() * element_size > INT32_MAX) return through_layout();
    Array<std::int32_t> offsets(listing.elements);
    listing.read_points(element_size, offsets.data());
    target();
    ListedStep step;
    step.kernels = listed_kernels(element_size, false);
    step.offsets = offsets.data();
    step.length = step.unit_size = element_size;
    step.run(direction, array, packed, 0, listing.elements);
  }

  /// HDF5 takes as long to list an irregular hyperslab's blocks as to copy them, so it is left to copy them.
  void through_hdf5(hid_t dataspace, hid_t datatype) const {
    std::span data(packed, as_size(listing.elements * element_size));
    const auto supply = [](const void** start, std::size_t* size, void* state) -> herr_t {
      *start = static_cast<std::span<std::byte>*>(state)->data();
      *size = static_cast<std::span<std::byte>*>(state)->size();
      return 0;
    };
    if (direction == Pack) {
      succeeded(H5Dgather(dataspace, array, datatype, data.size(), packed, nullptr, nullptr), "H5Dgather");
    } else {
      succeeded(H5Dscatter(supply, &data, datatype, dataspace, array), "H5Dscatter");
    }
  }
};

int64_t copy(Direction direction, hid_t dataspace, const void* array, hid_t datatype,
             std::span<const std::byte> packed) {
  const Listing listing(dataspace);
  const auto element_size = static_cast<int64_t>(H5Tget_size(datatype));
  if (element_size == 0) require_identifier(datatype, H5I_DATATYPE, "datatype");
  require_addressable(listing.shape, element_size);
  const int64_t size = multiply(listing.elements, element_size);
  if (size == 0) return 0;
  if (array == nullptr) fail(ErrorClass::Buffer, "array is null");
  const Copy copy{direction, listing, address_at(array, 0), element_size, checked_packed(packed, size)};
  if (listing.kind == Listing::Regular) {
    copy.regular();
  } else if (listing.kind == Listing::Points) {
    copy.points();
  } else if (listing.kind == Listing::Blocks) {
    copy.through_hdf5(dataspace, datatype);
  } else {
    std::copy_n(direction == Pack ? copy.array : copy.packed, size,
                direction == Pack ? copy.packed : copy.array);
  }
  return size;
}

}  // namespace

int64_t gather(hid_t dataspace, const void* array, hid_t datatype, std::span<std::byte> packed) {
  return copy(Pack, dataspace, array, datatype, packed);
}

int64_t scatter(hid_t dataspace, std::span<const std::byte> packed, void* array, hid_t datatype) {
  return copy(Unpack, dataspace, array, datatype, packed);
}

}  // namespace typeflat::hdf5
