#include "call.hpp"
#include "element_traits.hpp"
#include "signature.hpp"
#include "typeflat/builders.hpp"

namespace typeflat::hdf5 {
namespace {

using namespace detail;
using Native = std::pair<Basic, hid_t>;

/// Where two have one representation, the first is the name that HDF5's type gets.
auto native_types() {
  using enum Basic;
  return std::to_array<Native>({{Int, H5T_NATIVE_INT},
                                {Unsigned, H5T_NATIVE_UINT},
                                {Int8, H5T_NATIVE_INT8},
                                {Uint8, H5T_NATIVE_UINT8},
                                {Short, H5T_NATIVE_SHORT},
                                {UnsignedShort, H5T_NATIVE_USHORT},
                                {Int64, H5T_NATIVE_INT64},
                                {Uint64, H5T_NATIVE_UINT64},
                                {Float, H5T_NATIVE_FLOAT},
                                {Double, H5T_NATIVE_DOUBLE},
                                {LongDouble, H5T_NATIVE_LDOUBLE},
                                {Byte, H5T_NATIVE_B8}});
}

/// Each with the type of its parts.
constexpr auto complex_types =
    std::to_array<std::pair<Basic, Basic>>({{Basic::FloatComplex, Basic::Float},
                                            {Basic::DoubleComplex, Basic::Double},
                                            {Basic::LongDoubleComplex, Basic::LongDouble},
                                            {Basic::Complex4, Basic::Real2}});

/// IEEE binary16, which HDF5 predefines only from 1.14.4, and as a native type only with some compilers.
Handle half_precision() {
  Handle type(H5Tcopy(H5T_NATIVE_FLOAT), "H5Tcopy");
  succeeded(H5Tset_fields(type.get(), 15, 10, 5, 0, 10), "H5Tset_fields");
  succeeded(H5Tset_size(type.get(), 2), "H5Tset_size");
  succeeded(H5Tset_ebias(type.get(), 15), "H5Tset_ebias");
  return type;
}

Handle complex_of(hid_t part) {
  const std::size_t size = H5Tget_size(part);
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * size), "H5Tcreate");
  succeeded(H5Tinsert(type.get(), "r", 0, part), "H5Tinsert");
  succeeded(H5Tinsert(type.get(), "i", size, part), "H5Tinsert");
  return type;
}

std::optional<Element> native_element(hid_t datatype) {
  const H5T_class_t kind = H5Tget_class(datatype);
  if (kind == H5T_ENUM) return native_element(Handle(H5Tget_super(datatype), "H5Tget_super").get());
  if (kind == H5T_STRING && H5Tis_variable_str(datatype) == 0 && H5Tget_size(datatype) == 1)
    return Basic::Char;
  for (const auto& [basic, type] : native_types()) {
    if (H5Tequal(datatype, type) > 0) return basic;
  }
  if (kind == H5T_FLOAT && H5Tequal(datatype, half_precision().get()) > 0) return Basic::Real2;
  for (const auto& [complex, part] : complex_types) {
    if (kind == H5T_COMPOUND && H5Tequal(datatype, datatype_of(complex).get()) > 0) return complex;
#if H5_VERSION_GE(2, 0, 0)
    if (kind == H5T_COMPLEX && native_element(Handle(H5Tget_super(datatype), "H5Tget_super").get()) == part)
      return complex;
#endif
  }
  return std::nullopt;
}

Layout compound_of(hid_t datatype) {
  const auto members = static_cast<unsigned>(succeeded(H5Tget_nmembers(datatype), "H5Tget_nmembers"));
  std::vector<int64_t> offsets;
  std::vector<Layout> types;
  for (unsigned i = 0; i < members; ++i) {
    offsets.push_back(static_cast<int64_t>(H5Tget_member_offset(datatype, i)));
    types.push_back(layout_of(Handle(H5Tget_member_type(datatype, i), "H5Tget_member_type").get()));
  }
  return structure(std::vector<int>(members, 1), offsets, types);
}

}  // namespace

Layout layout_of(hid_t datatype) {
  require_identifier(datatype, H5I_DATATYPE, "datatype");
  const H5T_class_t kind = H5Tget_class(datatype);
  const auto size = static_cast<int64_t>(H5Tget_size(datatype));
  if (kind == H5T_VLEN || (kind == H5T_STRING && H5Tis_variable_str(datatype) > 0)) {
    fail(ErrorClass::Type, "a variable-length HDF5 type holds pointers, and has no Layout");
  }
  if (kind == H5T_COMPOUND) return resized(compound_of(datatype), 0, size);
  if (kind == H5T_ARRAY) {
    const Layout base = layout_of(Handle(H5Tget_super(datatype), "H5Tget_super").get());
    return contiguous(size / base.extent(), base);
  }
  if (const auto element = native_element(datatype)) return Layout(*element);
  return contiguous(size, Layout(kind == H5T_STRING ? Basic::Char : Basic::Byte));
}

Element element_of(hid_t datatype) {
  require_identifier(datatype, H5I_DATATYPE, "datatype");
  if (const auto element = native_element(datatype)) return *element;
  fail(ErrorClass::Type, "the HDF5 type of class ", H5Tget_class(datatype), " and ", H5Tget_size(datatype),
       " bytes is no native number");
}

Handle datatype_of(Element element) {
  if (element.type == Basic::Char || element.type == Basic::Character) return {H5Tcopy(H5T_C_S1), "H5Tcopy"};
  const ElementTraits traits = traits_of(validated(element));
  const Encoding encoding = traits.encoding == Encoding::Logical ? Encoding::Unsigned : traits.encoding;
  for (const auto& [basic, type] : native_types()) {
    if (traits_of(basic).encoding != encoding || Element(basic).size * traits.parts != element.size) continue;
    return traits.parts == 2 ? complex_of(type) : Handle(H5Tcopy(type), "H5Tcopy");
  }
  if (encoding == Encoding::Ieee && element.size == 2 * traits.parts)
    return traits.parts == 2 ? complex_of(half_precision().get()) : half_precision();
  fail(ErrorClass::Type, "HDF5 has no native counterpart of ", element.name());
}

Handle datatype_of(const Layout& value) {
  const Element element = only_element_of(value);
  Handle type = datatype_of(element);
  if (value.element_count() > 1) succeeded(H5Tset_size(type.get(), as_size(value.size())), "H5Tset_size");
  return type;
}

}  // namespace typeflat::hdf5
