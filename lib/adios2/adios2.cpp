#include "typeflat/adios2.hpp"

#include "element_traits.hpp"
#include "io_order.hpp"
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

/// Whether the variable lists the dimensions of `array` in reverse.
bool is_reversed(const ::adios2::Engine& engine, const bridge::AnyVariable& variable, const Shape& array) {
  if (array.rank() < 2) return false;
  const Order order = typeflat::detail::io_order_of(engine);
  using enum ::adios2::ArrayOrdering;
  if (variable.layout == (order == Order::C ? ColumnMajor : RowMajor))
    bridge::refuse("the variable has an array layout other than its IO's");
  return order != array.order();
}

::adios2::Dims dims_of(const Coordinates& values, bool reversed) {
  ::adios2::Dims dims(values.begin(), values.end());
  if (reversed) std::ranges::reverse(dims);
  return dims;
}

void require_global(::adios2::ShapeID kind) {
  using enum ::adios2::ShapeID;
  if (kind == LocalArray) bridge::refuse("the variable is a local array, not a global one");
  if (kind == LocalValue) bridge::refuse("the variable is a local value, not a global one");
  if (kind == JoinedArray) bridge::refuse("the variable is a joined array, whose blocks have no coordinates");
}

void require_shape(const ::adios2::Dims& shape, const Shape& array, bool reversed) {
  const ::adios2::Dims sizes = dims_of(array.sizes(), reversed);
  if (shape.size() != sizes.size())
    fail(ErrorClass::Arg, "the variable has ", shape.size(), " dimensions, not ", sizes.size());
  const auto [ours, theirs] = std::ranges::mismatch(sizes, shape);
  if (ours == sizes.end()) return;
  const char* const why = !reversed ? ""
                          : array.order() == Order::C
                              ? ": the selection's dimensions are reversed, since the IO is ColumnMajor"
                              : ": the selection's dimensions are reversed, since the IO is RowMajor";
  fail(ErrorClass::Arg, "the variable has size ", *theirs, " in dimension ", ours - sizes.begin(), ", not ",
       *ours, why);
}

/// ADIOS2 tells this only by refusing a selection.
bool has_constant_dimensions(const bridge::AnyVariable& variable) {
  try {
    variable.select({::adios2::Dims(variable.shape.size()), variable.shape});
    return false;
  } catch (const std::invalid_argument&) {
    return true;
  }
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

Element element_of(const std::string& type_name) {
  const auto* const found = std::ranges::find(types, type_name, &Named::first);
  if (found == types.end()) fail(ErrorClass::Type, "the ADIOS2 type \"", type_name, "\" has no counterpart");
  return found->second;
}

void bridge::refuse(const char* cause) { fail(ErrorClass::Arg, cause); }

void bridge::for_each_box(const ::adios2::Engine& engine, const AnyVariable& variable,
                          const Selection& selection, const void* data,
                          const std::function<void(const Layout&, std::size_t)>& move) {
  if (!engine) refuse("the engine is not open");
  require_global(variable.kind);
  const Shape& array = selection.shape();
  const bool reversed = is_reversed(engine, variable, array);
  require_shape(variable.shape, array, reversed);
  if (selection.element_count() == 0) return;
  if (data == nullptr) fail(ErrorClass::Buffer, "data is null");

  const Layout type = contiguous(static_cast<int64_t>(variable.element_size), Layout(Basic::Byte));
  const auto move_selected = [&](const Layout& places) {
    const std::size_t count = static_cast<std::size_t>(places.size()) / variable.element_size;
    if (variable.selected_count() != count) {
      fail(ErrorClass::Arg, "the variable would move ", variable.selected_count(), " elements for a box of ",
           count, ": select one step at a time");
    }
    variable.clear_memory_selection();
    move(places, count);
  };
  const auto in_variable = [&](const Box& box) {
    return Region(dims_of(box.start, reversed), dims_of(box.count, reversed));
  };
  if (array.rank() > 0 && has_constant_dimensions(variable)) {
    if (!selection.is_box() || in_variable(selection.bounds()) != variable.selected())
      refuse(
          "the variable has constant dimensions, and the selection is not the box that it was defined with");
    return move_selected(contiguous(selection.element_count(), type));
  }
  const auto move_box = [&](const Box& box, const Layout& places) {
    if (array.rank() > 0) variable.select(in_variable(box));
    move_selected(places);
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
