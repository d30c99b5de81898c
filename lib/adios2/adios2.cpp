#include "typeflat/adios2.hpp"

#include "element_traits.hpp"
#include "signature.hpp"
#include "typeflat/builders.hpp"

namespace typeflat::adios2 {
namespace {

using typeflat::detail::Encoding;
using typeflat::detail::fail;
using typeflat::detail::traits_of;
using Named = std::pair<std::string_view, Basic>;

constexpr auto types = std::to_array<Named>({
    {"int8_t", Basic::Int8},
    {"int16_t", Basic::Int16},
    {"int32_t", Basic::Int32},
    {"int64_t", Basic::Int64},
    {"uint8_t", Basic::Uint8},
    {"uint16_t", Basic::Uint16},
    {"uint32_t", Basic::Uint32},
    {"uint64_t", Basic::Uint64},
    {"float", Basic::Float},
    {"double", Basic::Double},
    {"long double", Basic::LongDouble},
    {"float complex", Basic::FloatComplex},
    {"double complex", Basic::DoubleComplex},
    {"char", Basic::Char},
    {"string", Basic::Char},
});

::adios2::Dims dims_of(const Shape& shape, const Coordinates& values) {
  ::adios2::Dims dims(shape.rank());
  for (std::size_t level = 0; level < dims.size(); ++level)
    dims[level] = static_cast<std::size_t>(values[shape.dimension_at(level)]);
  return dims;
}

}  // namespace

std::string type_name_of(Element element) {
  auto traits = traits_of(element);
  if (traits.encoding == Encoding::Bytes || traits.encoding == Encoding::Logical)
    traits.encoding = Encoding::Unsigned;
  for (const auto& [name, basic] : types) {
    if (traits_of(basic).encoding == traits.encoding && traits_of(basic).parts == traits.parts &&
        Element(basic).size == element.size)
      return std::string(name);
  }
  fail(ErrorClass::Type, "ADIOS2 has no counterpart of ", element.name());
}

std::string type_name_of(const Layout& value) {
  const Element element = typeflat::detail::only_element_of(value);
  return value.element_count() > 1 ? "string" : type_name_of(element);
}

void bridge::require_one_global_step(::adios2::ShapeID kind, std::size_t selected, std::size_t expected) {
  if (kind == ::adios2::ShapeID::LocalArray)
    fail(ErrorClass::Arg, "the variable is a local array, not a global one");
  if (selected != expected) {
    fail(ErrorClass::Arg, "the variable would move ", selected, " elements for a box of ", expected,
         ": select one step at a time");
  }
}

Element element_of(const std::string& type_name) {
  const auto* const found = std::ranges::find(types, type_name, &Named::first);
  if (found == types.end()) fail(ErrorClass::Type, "the ADIOS2 type \"", type_name, "\" has no counterpart");
  return found->second;
}

void bridge::for_each_box(
    const Selection& selection, const void* data, const ::adios2::Dims& shape, std::size_t element_size,
    const std::function<void(const ::adios2::Box<::adios2::Dims>&, const Layout&)>& move) {
  const Shape& array = selection.shape();
  const ::adios2::Dims sizes = dims_of(array, array.sizes());
  if (shape.size() != sizes.size())
    fail(ErrorClass::Arg, "the variable has ", shape.size(), " dimensions, not ", sizes.size());
  if (const auto [ours, theirs] = std::ranges::mismatch(sizes, shape); ours != sizes.end()) {
    fail(ErrorClass::Arg, "the variable has size ", *theirs, " in dimension ", ours - sizes.begin(), ", not ",
         *ours);
  }
  if (data == nullptr && selection.element_count() > 0) fail(ErrorClass::Buffer, "data is null");
  const Layout type = contiguous(static_cast<int64_t>(element_size), Layout(Basic::Byte));
  const auto move_box = [&](const Box& box, const Layout& places) {
    move({dims_of(array, box.start), dims_of(array, box.count)}, places);
  };
  if (const auto* const points = selection.point_offsets()) {
    // A box for each point keeps their order and their repeats.
    for (int64_t place = 0; const int64_t offset : *points) {
      move_box({array.coordinates_of(offset), Coordinates::filled(array.rank(), 1)},
               indexed_block(1, {place++}, type));
    }
  } else {
    for (const Box& box : selection.boxes()) move_box(box, selection.packed_layout(box, type));
  }
}

}  // namespace typeflat::adios2
