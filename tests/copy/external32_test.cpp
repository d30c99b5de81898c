#include <algorithm>
#include <cmath>
#include <cstring>

#include "catch.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

template <class T>
Bytes external(const T& value, const Layout& layout = Layout::of<T>()) {
  Bytes bytes(at(external32_size(layout)));
  pack_external32(layout, &value, 1, bytes);
  return bytes;
}

template <class T>
T native(const Bytes& bytes) {
  T value{};
  unpack_external32(Layout::of<T>(), bytes, &value, 1);
  return value;
}

/// The native bytes of an external32 stream, for a little-endian host.
Bytes decode(const Typemap& map, const std::byte* stream) {
  Bytes bytes;
  for (const auto& [offset, element] : map.entries) {
    const int size = element.type == Basic::Long ? 4 : element.size;
    const int word = element.type == Basic::DoubleComplex ? 8 : size;
    for (int i = 0; i < size; ++i) bytes.push_back(stream[i ^ (word - 1)]);
    if (element.type == Basic::Long)
      bytes.insert(bytes.end(), 4, stream[0] >= std::byte{0x80} ? std::byte{0xff} : std::byte{0});
    stream += size;
  }
  return bytes;
}

TEST_CASE("external32 is right beyond the caches", "[kernels]") {
  constexpr int count = 3 << 20;
  const Layout every_other = resized(Layout::of<std::uint32_t>(), 0, 8);
  const Ints values = counting(2 * count);
  Ints stream(count);
  Ints found(values.size());
  pack_external32(every_other, values.data(), count, std::as_writable_bytes(std::span(stream)));
  unpack_external32(every_other, std::as_bytes(std::span(stream)), found.data(), count);
  int wrong = 0;
  for (std::size_t i = 0; i < stream.size(); ++i)
    wrong += __builtin_bswap32(static_cast<std::uint32_t>(stream[i])) != 2 * i ||
                     found[2 * i] != values[2 * i] || found[(2 * i) + 1] != 0
                 ? 1
                 : 0;
  CHECK(wrong == 0);
}

TEST_CASE("external32 matches the model", "[kernels]") {
  for (const int64_t seed : seeds(700)) {
    Random random(seed);
    Variety variety;
    variety.basics.push_back(random.one_in(3) ? Basic::Long : Basic::Real16);
    const Sample s(random, variety);
    INFO("seed " << seed << ": " << s.count << " x " << s.recipe);
    const int64_t size =
        s.size - (4 * std::ranges::count(s.map.entries, Element(Basic::Long), &Typemap::Entry::element));
    REQUIRE(external32_size(s.layout, s.count) == size);
    const Guarded memory(random, s.offsets);
    const Guarded stream(random, size);
    const Bytes expected = memory.snapshot_after(decode(s.map, stream.base()), s.offsets);
    REQUIRE(unpack_external32(s.layout, stream.span(), memory.base(), s.count) == size);
    REQUIRE(same(memory.snapshot(), expected));
    if (size != s.size && has_repeats(s.offsets))
      continue;  // Other elements may have overwritten part of a long.
    random.fill(stream.span());
    REQUIRE(pack_external32(s.layout, memory.base(), s.count, stream.span()) == size);
    REQUIRE(same(decode(s.map, stream.base()), gather(memory.base(), s.offsets)));
  }
}

TEST_CASE("external32 has the standard's sizes and encodings") {
  CHECK(same(external(-2L), from_hex("fffffffe")));
  CHECK(same(external(0xfffffffeUL), from_hex("fffffffe")));
  CHECK(same(external(L'\x20ac'), from_hex("20ac")));
  CHECK(same(external(true), from_hex("01")));
  CHECK(same(external(1.5L), from_hex("3fff8000000000000000000000000000")));
  CHECK(same(external(std::complex<long double>(-2, 0)), from_hex("c0" + std::string(62, '0'))));
  struct {
    short first = 1;
    int second = 2;
  } const pair;
  CHECK(same(external(pair, structure({1, 1}, {0, 4}, {Layout::of<short>(), Layout::of<int>()})),
             from_hex("000100000002")));
  CHECK(native<unsigned long>(from_hex("fffffffe")) == 0xfffffffeUL);
  CHECK(native<wchar_t>(from_hex("ffac")) == L'\xffac');

  for (int type = 0; type < static_cast<int>(Basic::Opaque); ++type) {
    const Layout layout(static_cast<Basic>(type));
    INFO(layout.name());
    Bytes stream(at(external32_size(layout)));
    stream[0] = std::byte{0x40};
    Bytes value(32);
    unpack_external32(layout, stream, value.data(), 1);
    CHECK(same(external(value[0], layout), stream));
  }
}

TEST_CASE("long doubles keep their value") {
  using Limits = std::numeric_limits<long double>;
  for (const long double value :
       {0.0L, -1.0L / 3, Limits::max(), Limits::min(), Limits::denorm_min(), -Limits::infinity()}) {
    CHECK(native<long double>(external(value)) == value);
  }
  CHECK(std::isnan(native<long double>(from_hex("7fff0000000000000000000000000001"))));
  if (Limits::digits != 64) return;
  CHECK(native<long double>(from_hex("3fffffffffffffffffffffffffffffff")) == 2.0L);
  CHECK(native<long double>(from_hex("3fff0000000000000001000000000000")) == 1.0L);
  CHECK_ERROR(native<long double>(from_hex("7ffeffffffffffffffffffffffffffff")), Conversion,
              "too large for a long_double");
}

TEST_CASE("a value that does not fit writes nothing") {
  std::vector<long> values(5000, 1);
  values.back() = 2147483648;
  Bytes stream(20000);
  CHECK_ERROR(pack_external32(Layout::of<long>(), values.data(), 5000, stream), Conversion,
              "long value 2147483648");
  CHECK_ERROR(pack_external32(Layout::of<long>(), values.data(), 5000, std::span(stream).first(9)), Truncate,
              "takes 20000");
  CHECK(same(stream, Bytes(20000)));
  CHECK_ERROR(external(L'\x1f600'), Conversion, "wchar value 128512");
  CHECK_ERROR(external(0, Layout(Basic::Opaque)), Type, "no external32 form");
}

}  // namespace
}  // namespace typeflat::test
