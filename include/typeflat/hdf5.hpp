#pragma once

#include <hdf5.h>

#include <utility>

#include "typeflat/selection.hpp"

// The component typeflat::hdf5. It needs no MPI: `predefined_type` and `flatten` lead from an Element to
// MPI's type and back.
namespace typeflat::hdf5 {

/// Owns an HDF5 identifier.
class Handle {
 public:
  /// Throws if `id` is negative, as it is when `call` has failed.
  Handle(hid_t id, const char* call);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  [[nodiscard]] hid_t get() const { return id_; }

 private:
  hid_t id_;
};

/// What a dataspace selects, with its offset applied. A null dataspace gives an empty scalar. Constant time
/// for a regular hyperslab.
Selection selection_of(hid_t dataspace);
/// A Fortran-order selection gets its dimensions reversed, as HDF5 stores them.
Handle dataspace_of(const Selection& selection);

/// `H5Dgather` and `H5Dscatter`, for a selection that is used once. They return the bytes copied. To use one
/// again, keep its Layout and `pack` that.
std::int64_t gather(hid_t dataspace, const void* array, hid_t datatype, std::span<std::byte> packed);
std::int64_t scatter(hid_t dataspace, std::span<const std::byte> packed, void* array, hid_t datatype);

/// The bytes of one value, with the members of a compound in their order of definition. What has no native
/// numeric type, such as a big-endian integer, is bytes. Throws on variable-length data.
Layout layout_of(hid_t datatype);

/// The element of a native number, or of an enumeration's base. Throws if there is none. Half precision is
/// `Real2`. A complex number is HDF5 2's own, or a compound of "r" and "i".
Element element_of(hid_t datatype);
/// Complex numbers become compounds of "r" and "i", which every version reads. Throws if HDF5 has no
/// counterpart.
Handle datatype_of(Element element);
/// The same for one element, or a string of fixed length for several characters.
Handle datatype_of(const Layout& value);

}  // namespace typeflat::hdf5
