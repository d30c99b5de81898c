#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace typeflat {

/// MPI's basic types. The values are stored in serialised Layouts, so new ones go at the end.
// clang-format off
enum class Basic : std::uint8_t {
  Byte, Packed, Char, SignedChar, UnsignedChar, Wchar,
  Short, UnsignedShort, Int, Unsigned, Long, UnsignedLong, LongLong, UnsignedLongLong,
  Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64, Aint, Offset, Count,
  Float, Double, LongDouble, Bool, FloatComplex, DoubleComplex, LongDoubleComplex,
  CxxBool, CxxFloatComplex, CxxDoubleComplex, CxxLongDoubleComplex,
  Character, Logical, Integer, Real, DoublePrecision, Complex, FortranDoubleComplex,
  Integer1, Integer2, Integer4, Integer8, Integer16, Real2, Real4, Real8, Real16,
  Complex4, Complex8, Complex16, Complex32, Logical1, Logical2, Logical4, Logical8, Logical16,
  F90Integer, F90Real, F90Complex,
  Opaque,  ///< A named type that only the host MPI knows. It is moved as bytes.
};
// clang-format on

/// One entry of a type signature.
struct Element {
  Basic type = Basic::Byte;
  std::uint8_t size = 1;        ///< Bytes in memory.
  std::int16_t precision = -1;  ///< The arguments of an F90 type; -1 where there is none.
  std::int16_t range = -1;

  Element() = default;
  /// `basic` at its usual size on this platform.
  Element(Basic basic);  // NOLINT(google-explicit-constructor)

  /// The MPI name in lower case, without the prefix: "double", "uint8_t".
  [[nodiscard]] std::string_view name() const;
  friend bool operator==(const Element&, const Element&) = default;
};

struct ElementCount {
  Element element;
  std::int64_t count = 0;
  friend bool operator==(const ElementCount&, const ElementCount&) = default;
};

/// The basic type of a C++ arithmetic type, `std::complex` or `std::byte`.
template <class T>
consteval Basic basic_of() {
  Basic found = Basic::Opaque;
  const auto match = [&]<class U>(Basic basic, const U*) {
    if (std::is_same_v<std::remove_cv_t<T>, U>) found = basic;
  };
  const auto pair = [&]<class... U>(auto... basics) { (match(basics, static_cast<const U*>(nullptr)), ...); };
  using enum Basic;
  pair.template operator()<std::byte, bool, char, signed char, unsigned char, wchar_t>(
      Byte, CxxBool, Char, SignedChar, UnsignedChar, Wchar);
  pair.template operator()<short, int, long, long long>(Short, Int, Long, LongLong);
  pair.template operator()<unsigned short, unsigned, unsigned long, unsigned long long>(
      UnsignedShort, Unsigned, UnsignedLong, UnsignedLongLong);
  pair.template operator()<float, double, long double>(Float, Double, LongDouble);
  pair.template operator()<std::complex<float>, std::complex<double>, std::complex<long double>>(
      CxxFloatComplex, CxxDoubleComplex, CxxLongDoubleComplex);
  return found;
}

}  // namespace typeflat
