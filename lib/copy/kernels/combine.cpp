#include "element_traits.hpp"
#include "kernels/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/combine.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

template <class T>
struct Complex {
  T real;
  T imaginary;
  Complex operator+(Complex other) const { return {real + other.real, imaginary + other.imaginary}; }
  Complex operator*(Complex other) const {
    return {(real * other.real) - (imaginary * other.imaginary),
            (real * other.imaginary) + (imaginary * other.real)};
  }
};

template <Op Operation, class T>
HWY_INLINE T apply(T a, T b) {
  // Narrow unsigned types would be promoted to int, which may overflow.
  using Wide = std::conditional_t<(sizeof(T) < sizeof(unsigned)), unsigned, T>;
  if constexpr (Operation == Op::Sum) return static_cast<T>(a + b);
  if constexpr (Operation == Op::Product) return static_cast<T>(Wide{a} * Wide{b});
  if constexpr (Operation == Op::Min) return b < a ? b : a;
  if constexpr (Operation == Op::Max) return b > a ? b : a;
  if constexpr (Operation == Op::LogicalAnd) return static_cast<T>((a != 0) && (b != 0));
  if constexpr (Operation == Op::LogicalOr) return static_cast<T>((a | b) != 0);
  if constexpr (Operation == Op::LogicalXor) return static_cast<T>((a != 0) != (b != 0));
  if constexpr (Operation == Op::BitAnd) return static_cast<T>(a & b);
  if constexpr (Operation == Op::BitOr) return static_cast<T>(a | b);
  if constexpr (Operation == Op::BitXor) return static_cast<T>(a ^ b);
}

template <Op Operation, class T>
HWY_INLINE void combine_one(std::byte* element, const std::byte* value) {
  T a;
  T b;
  std::memcpy(&a, element, sizeof(T));
  std::memcpy(&b, value, sizeof(T));
  const T result = apply<Operation>(a, b);
  std::memcpy(element, &result, sizeof(T));
}

template <Op Operation, class T>
HWY_NOINLINE void combine_adjacent(std::byte* elements, const std::byte* values, int64_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < as_size(count); ++i)
    combine_one<Operation, T>(elements + (i * sizeof(T)), values + (i * sizeof(T)));
}

template <Op Operation, class T>
void combine(std::byte* memory, std::span<const Segment> segments, const std::byte* packed) {
  constexpr int64_t size = sizeof(T);
  const auto combine_run = [&](int64_t, Segment segment) HWY_ATTR {
    std::byte* const run = address_at(memory, segment.offset);
    if (segment.length == size) {
      combine_one<Operation, T>(run, packed);
    } else {
      combine_adjacent<Operation, T>(run, packed, segment.length / size);
    }
    packed += segment.length;
  };
  in_batches<4>(std::ssize(segments), [&](int64_t i) { return segments[as_size(i)]; }, combine_run);
}

/// The combiner for `op` if it is one of `Operations`, on the one of `Types` that has `size` bytes.
template <Op... Operations>
struct AnyOf {
  template <class... Types>
  static Combiner on(int size, Op op) {
    Combiner found = nullptr;
    const auto match = [&]<class T>(const T*) {
      ((found = size == sizeof(T) && op == Operations ? combine<Operations, T> : found), ...);
    };
    (match(static_cast<const Types*>(nullptr)), ...);
    return found;
  }
  static Combiner on_unsigned(int size, Op op) {
    return on<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, __uint128_t>(size, op);
  }
};

using Arithmetic = AnyOf<Op::Sum, Op::Product>;
using Ordering = AnyOf<Op::Min, Op::Max>;
using Logical = AnyOf<Op::LogicalAnd, Op::LogicalOr, Op::LogicalXor>;
using Bitwise = AnyOf<Op::BitAnd, Op::BitOr, Op::BitXor>;

template <class... Reals>
Combiner on_reals(bool complex, int size, Op op) {
  if (complex) return Arithmetic::on<Complex<Reals>...>(size, op);
  return AnyOf<Op::Sum, Op::Product, Op::Min, Op::Max>::on<Reals...>(size, op);
}

Combiner choose_combiner(Element element, Op op) {
  const ElementTraits traits = traits_of(element);
  const int size = element.size;
  switch (traits.encoding) {
    case Encoding::Text: return nullptr;
    case Encoding::Bytes: return Bitwise::on_unsigned(1, op);
    case Encoding::Logical: return Logical::on_unsigned(size, op);
    case Encoding::Ieee: return on_reals<float, double, Quad>(traits.parts == 2, size, op);
    case Encoding::LongDouble: return on_reals<long double>(traits.parts == 2, size, op);
    case Encoding::Signed:
    case Encoding::Unsigned: break;
  }
  if (traits.encoding == Encoding::Signed && (op == Op::Min || op == Op::Max)) {
    return Ordering::on<std::int8_t, std::int16_t, std::int32_t, std::int64_t, __int128_t>(size, op);
  }
  for (const auto family :
       {Arithmetic::on_unsigned, Ordering::on_unsigned, Logical::on_unsigned, Bitwise::on_unsigned}) {
    if (const Combiner found = family(size, op)) return found;
  }
  return nullptr;
}

}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat::detail {

HWY_EXPORT(choose_combiner);

Combiner combine_kernel(Element element, Op op) { return HWY_DYNAMIC_DISPATCH(choose_combiner)(element, op); }

}  // namespace typeflat::detail
#endif
