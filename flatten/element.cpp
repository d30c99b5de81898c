#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "element_traits.hpp"

namespace typeflat {
namespace {

using detail::Encoding;
using enum detail::Encoding;

struct Row {
  std::string_view name;
  Encoding encoding;
  std::uint8_t size;
  int external_size = 0;  // 0: the same as in memory
  int parts = 1;
};

constexpr std::uint8_t long_double = sizeof(long double);

// In the order of Basic.
constexpr auto rows = std::to_array<Row>({
    {"byte", Bytes, 1},
    {"packed", Text, 1},
    {"char", Text, 1},
    {"signed_char", Signed, 1},
    {"unsigned_char", Unsigned, 1},
    {"wchar", Text, sizeof(wchar_t), 2},
    {"short", Signed, sizeof(short), 2},
    {"unsigned_short", Unsigned, sizeof(short), 2},
    {"int", Signed, sizeof(int), 4},
    {"unsigned", Unsigned, sizeof(int), 4},
    {"long", Signed, sizeof(long), 4},
    {"unsigned_long", Unsigned, sizeof(long), 4},
    {"long_long", Signed, sizeof(long long), 8},
    {"unsigned_long_long", Unsigned, sizeof(long long), 8},
    {"int8_t", Signed, 1},
    {"int16_t", Signed, 2},
    {"int32_t", Signed, 4},
    {"int64_t", Signed, 8},
    {"uint8_t", Unsigned, 1},
    {"uint16_t", Unsigned, 2},
    {"uint32_t", Unsigned, 4},
    {"uint64_t", Unsigned, 8},
    {"aint", Signed, sizeof(void*), 8},
    {"offset", Signed, 8, 8},
    {"count", Signed, 8, 8},
    {"float", Ieee, 4},
    {"double", Ieee, 8},
    {"long_double", LongDouble, long_double, 16},
    {"c_bool", Logical, 1, 1},
    {"c_float_complex", Ieee, 8, 0, 2},
    {"c_double_complex", Ieee, 16, 0, 2},
    {"c_long_double_complex", LongDouble, 2 * long_double, 32, 2},
    {"cxx_bool", Logical, 1, 1},
    {"cxx_float_complex", Ieee, 8, 0, 2},
    {"cxx_double_complex", Ieee, 16, 0, 2},
    {"cxx_long_double_complex", LongDouble, 2 * long_double, 32, 2},
    {"character", Text, 1},
    {"logical", Logical, 4, 4},
    {"integer", Signed, 4, 4},
    {"real", Ieee, 4, 4},
    {"double_precision", Ieee, 8, 8},
    {"complex", Ieee, 8, 8, 2},
    {"double_complex", Ieee, 16, 16, 2},
    {"integer1", Signed, 1},
    {"integer2", Signed, 2},
    {"integer4", Signed, 4},
    {"integer8", Signed, 8},
    {"integer16", Signed, 16},
    {"real2", Ieee, 2},
    {"real4", Ieee, 4},
    {"real8", Ieee, 8},
    {"real16", Ieee, 16},
    {"complex4", Ieee, 4, 0, 2},
    {"complex8", Ieee, 8, 0, 2},
    {"complex16", Ieee, 16, 0, 2},
    {"complex32", Ieee, 32, 0, 2},
    {"logical1", Logical, 1},
    {"logical2", Logical, 2},
    {"logical4", Logical, 4},
    {"logical8", Logical, 8},
    {"logical16", Logical, 16},
    {"f90_integer", Signed, 4},
    {"f90_real", Ieee, 4},
    {"f90_complex", Ieee, 8, 0, 2},
    {"opaque", Bytes, 1},
});
static_assert(rows.size() == static_cast<std::size_t>(Basic::Opaque) + 1);

const Row& row_of(Basic type) {
  const auto index = static_cast<std::size_t>(type);
  if (index >= rows.size()) detail::fail(ErrorClass::Type, "unknown element type ", index);
  return rows[index];
}

}  // namespace

Element::Element(Basic basic) : type(basic), size(row_of(basic).size) {}

std::string_view Element::name() const { return row_of(type).name; }

detail::ElementTraits detail::traits_of(Element element) {
  const Row& row = row_of(element.type);
  const int part_size = element.size / row.parts;
  // Fortran picks the smallest kind that is precise enough, which on x86 may be C's long double.
  const bool is_f90_long_double = (element.type == Basic::F90Real || element.type == Basic::F90Complex) &&
                                  part_size > 8 &&
                                  element.precision <= std::numeric_limits<long double>::digits10;
  return {.encoding = is_f90_long_double ? LongDouble : row.encoding,
          .parts = row.parts,
          .alignment = std::min(part_size, 16),
          .external_size = row.external_size != 0 ? row.external_size : element.size};
}

Element detail::external_element(Element element) {
  element.size = static_cast<std::uint8_t>(traits_of(element).external_size);
  return element;
}

Element detail::validated(Element element) {
  const Row& row = row_of(element.type);
  if (!std::has_single_bit(element.size) || element.size < row.parts || element.size > 16 * row.parts) {
    fail(ErrorClass::Type, "an element of type ", row.name, " cannot have size ", int{element.size});
  }
  return element;
}

}  // namespace typeflat
