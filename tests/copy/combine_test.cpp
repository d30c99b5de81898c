#include <cstring>

#include "catch.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

template <class T>
void combine_model(Op op, std::byte* element, const std::byte* value) {
  T old;
  T given;
  std::memcpy(&old, element, sizeof(T));
  std::memcpy(&given, value, sizeof(T));
  const auto a = static_cast<std::uint64_t>(+old);
  const auto b = static_cast<std::uint64_t>(+given);
  const std::array<std::uint64_t, 11> results{a + b,
                                              a * b,
                                              given < old ? b : a,
                                              given > old ? b : a,
                                              a != 0 && b != 0 ? 1U : 0U,
                                              a != 0 || b != 0 ? 1U : 0U,
                                              (a != 0) != (b != 0) ? 1U : 0U,
                                              a & b,
                                              a | b,
                                              a ^ b,
                                              b};
  old = static_cast<T>(results[static_cast<std::size_t>(op)]);
  std::memcpy(element, &old, sizeof(T));
}

template <class T>
T combined(T old, T given, Op op, const Layout& layout = Layout::of<T>()) {
  unpack_combine(layout, std::as_bytes(std::span(&given, 1)), &old, 1, op);
  return old;
}

TEST_CASE("every integer operation matches the model", "[kernels]") {
  for (const int64_t seed : seeds(500)) {
    Random random(seed);
    const Sample s(random, {.basics = {Basic::Int8, Basic::Uint16, Basic::Int, Basic::Uint64}});
    const auto op = static_cast<Op>(random.between(0, 10));
    INFO("seed " << seed << ": " << s.count << " x " << s.recipe << ", op " << static_cast<int>(op));
    const Guarded memory(random, s.offsets);
    const Guarded packed(random, s.size);
    for (int64_t i = 0; i + 16 < s.size; i += random.between(16, 64)) std::memset(packed.base() + i, 0, 16);
    const Bytes before = gather(memory.base(), s.offsets);
    const std::byte* value = packed.base();
    for (const auto& [offset, element] : s.map.entries) {
      const std::array models{combine_model<std::int8_t>, combine_model<std::uint16_t>, combine_model<int>,
                              combine_model<std::uint64_t>};
      models[at(std::countr_zero(element.size))](op, memory.base() + offset, value);
      value += element.size;
    }
    const Bytes expected = memory.snapshot();
    scatter(before, memory.base(), s.offsets);
    REQUIRE(unpack_combine(s.layout, packed.span(), memory.base(), s.count, op) == s.size);
    REQUIRE(same(memory.snapshot(), expected));
  }
}

TEST_CASE("reals, complex numbers and booleans combine", "[kernels]") {
  CHECK(combined(1.5F, 2.0F, Op::Product) == 3.0F);
  CHECK(combined(1.5, -2.0, Op::Min) == -2.0);
  CHECK(combined(1.5L, 2.0L, Op::Max) == 2.0L);
  CHECK(combined<std::complex<double>>({1, 2}, {3, 4}, Op::Product) == std::complex<double>(-5, 10));
  CHECK(combined<std::complex<float>>({1, 2}, {3, 4}, Op::Sum) == std::complex<float>(4, 6));
  CHECK_FALSE(combined(true, true, Op::LogicalXor));
  CHECK(combined(std::byte{6}, std::byte{3}, Op::BitAnd) == std::byte{2});

  std::array nodes{1.0, 10.0, 100.0};
  const std::array values{1.0, 2.0, 4.0, 8.0};
  unpack_combine(indexed_block(1, {2, 0, 2, 2}, Layout::of<double>()), std::as_bytes(std::span(values)),
                 nodes.data(), 1, Op::Sum);
  CHECK(nodes == std::array{3.0, 10.0, 113.0});
}

TEST_CASE("an operation that MPI does not define changes nothing") {
  CHECK_ERROR(combined(1.0, 2.0, Op::BitOr), Op, "BitOr is not defined on double");
  CHECK_ERROR(combined<std::complex<float>>({}, {}, Op::Max), Op, "Max is not defined on cxx_float_complex");
  Bytes memory(8);
  const Layout mixed = structure({1, 1}, {0, 4}, {Layout::of<int>(), Layout::of<char>()});
  CHECK_ERROR(unpack_combine(mixed, Bytes(5, std::byte{1}), memory.data(), 1, Op::Sum), Op, "char");
  CHECK(same(memory, Bytes(8)));
}

}  // namespace
}  // namespace typeflat::test
