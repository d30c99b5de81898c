#include "external_values.hpp"

#include <bit>
#include <cstring>
#include <limits>

namespace typeflat::detail {
namespace {

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
T big_endian(T value) {
  if constexpr (std::endian::native == std::endian::big || sizeof(T) == 1) {
    return value;
  } else if constexpr (sizeof(T) == 16) {
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(value);
    return std::bit_cast<T>(std::array{big_endian(high), big_endian(low)});
  } else {
    return static_cast<T>(__builtin_bswap64(static_cast<std::uint64_t>(value)) >> (64 - (8 * sizeof(T))));
  }
}

/// A number as the bits of `External`.
template <class Native, class External>
struct IntegerCodec {
  using Bits = External;
  using Value = Native;
  static bool fits_external(Value value) { return static_cast<Value>(encode(value)) == value; }
  static bool fits_native(Bits bits) { return static_cast<Bits>(decode(bits)) == bits; }
  static Bits encode(Value value) { return static_cast<Bits>(value); }
  static Value decode(Bits bits) { return static_cast<Value>(bits); }
};

/// x87's 80-bit format has binary128's sign and exponent, and a shorter significand with an explicit first
/// bit.
struct ExtendedCodec {
  using Bits = __uint128_t;
  using Value = __uint128_t;
  static constexpr int extra_bits = 49;
  static constexpr std::uint64_t first_bit = std::uint64_t{1} << 63;
  static constexpr unsigned exponent_mask = 0x7fff;

  static bool fits_external(Value /*value*/) { return true; }
  static bool fits_native(Bits bits) {
    return ((decode(bits) >> 64) & exponent_mask) != exponent_mask ||
           ((bits >> 112) & exponent_mask) == exponent_mask;
  }
  static Bits encode(Value value) {
    return ((value >> 64) << 112) | (Bits{static_cast<std::uint64_t>(value) & ~first_bit} << extra_bits);
  }
  static Value decode(Bits bits) {
    const bool is_nan = (bits << 1) > (Bits{exponent_mask} << 113);
    const Bits to_nearest_even = (Bits{1} << (extra_bits - 1)) - 1 + ((bits >> extra_bits) & 1);
    bits = is_nan ? bits | (Bits{1} << 111) : bits + to_nearest_even;
    const Value top = bits >> 112;
    const std::uint64_t fraction = static_cast<std::uint64_t>(bits >> extra_bits) & ~first_bit;
    return (top << 64) | fraction | ((top & exponent_mask) != 0 ? first_bit : 0);
  }
};

template <class Codec>
void convert(Direction direction, Element element, std::byte* native, std::byte* external, int64_t count,
             bool check_only) {
  using Value = typename Codec::Value;
  using Bits = typename Codec::Bits;
  const auto value_at = [&](int64_t i) { return load<Value>(native + (as_size(i) * sizeof(Value))); };
  const auto bits_at = [&](int64_t i) {
    return big_endian(load<Bits>(external + (as_size(i) * sizeof(Bits))));
  };
  if (check_only) {
    for (int64_t i = 0; i < count; ++i) {
      if (direction == Pack && !Codec::fits_external(value_at(i))) {
        using Printable = std::conditional_t<std::is_signed_v<Value>, int64_t, std::uint64_t>;
        fail(ErrorClass::Conversion, "the ", element.name(), " value ", static_cast<Printable>(value_at(i)),
             " does not fit its ", sizeof(Bits), " bytes in external32");
      }
      if (direction == Unpack && !Codec::fits_native(bits_at(i))) {
        fail(ErrorClass::Conversion, "an external32 value is too large for a ", element.name());
      }
    }
  } else if (direction == Pack) {
    for (int64_t i = 0; i < count; ++i) {
      const Bits bits = big_endian(Codec::encode(value_at(i)));
      std::memcpy(external + (as_size(i) * sizeof(Bits)), &bits, sizeof(Bits));
    }
  } else {
    for (int64_t i = 0; i < count; ++i) {
      const Value value = Codec::decode(bits_at(i));
      std::memcpy(native + (as_size(i) * sizeof(Value)), &value, sizeof(Value));
    }
  }
}

template <class T>
constexpr auto reverse = convert<IntegerCodec<T, T>>;

constexpr int long_double_digits = std::numeric_limits<long double>::digits;

}  // namespace

bool needs_conversion(Element element) {
  const ElementTraits traits = traits_of(element);
  return traits.external_size != element.size || element.type == Basic::Opaque ||
         (traits.encoding == Encoding::LongDouble && long_double_digits != 113);
}

void convert_values(Direction direction, Element element, std::byte* native, std::byte* external,
                    int64_t count, bool check_only) {
  const ElementTraits traits = traits_of(element);
  const int size = element.size / traits.parts;
  const int external_size = traits.external_size / traits.parts;
  const auto converter = [&] {
    if (!needs_conversion(element)) {
      constexpr std::array by_size{reverse<std::uint8_t>, reverse<std::uint16_t>, reverse<std::uint32_t>,
                                   reverse<std::uint64_t>, reverse<__uint128_t>};
      return by_size[as_size(std::countr_zero(as_size(size)))];
    }
    if (traits.encoding == Encoding::LongDouble && size == 16 && long_double_digits == 64)
      return convert<ExtendedCodec>;
    if (traits.encoding == Encoding::Text && size == 4 && external_size == 2)
      return convert<IntegerCodec<std::uint32_t, std::uint16_t>>;
    if (size == 8 && external_size == 4) {
      if (traits.encoding == Encoding::Unsigned) return convert<IntegerCodec<std::uint64_t, std::uint32_t>>;
      if (traits.encoding == Encoding::Signed || traits.encoding == Encoding::Logical)
        return convert<IntegerCodec<std::int64_t, std::int32_t>>;
    }
    fail(ErrorClass::Type, "there is no external32 form for a ", element.name(), " of ", int{element.size},
         " bytes");
  }();
  converter(direction, element, native, external, count * traits.parts, check_only);
}

}  // namespace typeflat::detail
