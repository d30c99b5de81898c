// The few primitives that differ between instruction sets. Included once for each Highway target.
#if defined(TYPEFLAT_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TYPEFLAT_SIMD_INL
#undef TYPEFLAT_SIMD_INL
#else
#define TYPEFLAT_SIMD_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "kernels/kernels.hpp"

#undef TYPEFLAT_VECTORS
#undef TYPEFLAT_MASKS
#undef TYPEFLAT_PERMUTES
#define TYPEFLAT_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)
#define TYPEFLAT_MASKS (HWY_TARGET <= HWY_AVX3)
#define TYPEFLAT_PERMUTES (HWY_TARGET <= HWY_AVX3_DL)

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::string_view target_name = TYPEFLAT_PERMUTES        ? "avx512vbmi"
                                         : TYPEFLAT_MASKS         ? "avx512"
                                         : HWY_TARGET == HWY_AVX2 ? "avx2"
                                         : TYPEFLAT_VECTORS       ? "neon"
                                                                  : "portable";
constexpr int vector_width = std::max(HWY_MAX_BYTES, 16);
constexpr int shuffle_width = TYPEFLAT_PERMUTES ? 64 : TYPEFLAT_VECTORS ? 16 : 0;

/// The lowest `count` bits, for a count from 0 to 64.
HWY_INLINE std::uint64_t low_bits(int64_t count) {
#if TYPEFLAT_MASKS
  return _bzhi_u64(~std::uint64_t{0}, static_cast<unsigned>(count));
#else
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
#endif
}

/// Hides a value from the compiler, which would otherwise precompute multiples of a stride and spill them.
template <class Value>
HWY_INLINE Value opaque(Value value) {
  asm("" : "+r"(value));
  return value;
}

/// Calls `use(i, read(i))` for each i below `count`, with `Batch` reads ahead of their uses. Where loads wait
/// for the addresses of earlier stores, as on many virtual machines, a table is read up to twice as fast this
/// way.
template <std::size_t Batch, class Read, class Use>
HWY_INLINE void in_batches(int64_t count, Read read, Use use) {
  int64_t done = 0;
  for (; done + int64_t{Batch} <= count; done += int64_t{Batch}) {
    [&]<std::size_t... I>(std::index_sequence<I...>) HWY_ATTR {
      const std::array values{read(done + int64_t{I})...};
      (use(done + int64_t{I}, values[I]), ...);
    }(std::make_index_sequence<Batch>());
  }
  for (; Batch > 1 && done < count; ++done) use(done, read(done));
}

#if TYPEFLAT_VECTORS
template <int Width>
using Tag = hn::CappedTag<std::uint8_t, Width>;
template <int Width>
using Bytes = hn::Vec<Tag<Width>>;

template <int Width>
HWY_INLINE Bytes<Width> load(const void* from) {
  return hn::LoadU(Tag<Width>(), static_cast<const std::uint8_t*>(from));
}

template <int Width>
HWY_INLINE void store(Bytes<Width> bytes, void* to) {
  hn::StoreU(bytes, Tag<Width>(), static_cast<std::uint8_t*>(to));
}
#endif

// Highway's masked operations may touch unselected bytes on some targets. These never do, nor fault on them.
#if TYPEFLAT_MASKS
template <int Width>
HWY_INLINE Bytes<Width> load_masked(std::uint64_t mask, const void* from) {
  if constexpr (Width == 64) return {_mm512_maskz_loadu_epi8(mask, from)};
  if constexpr (Width == 32) return {_mm256_maskz_loadu_epi8(static_cast<__mmask32>(mask), from)};
  if constexpr (Width == 16) return {_mm_maskz_loadu_epi8(static_cast<__mmask16>(mask), from)};
}

template <int Width>
HWY_INLINE void store_masked(Bytes<Width> bytes, std::uint64_t mask, void* to) {
  if constexpr (Width == 64) _mm512_mask_storeu_epi8(to, mask, bytes.raw);
  if constexpr (Width == 32) _mm256_mask_storeu_epi8(to, static_cast<__mmask32>(mask), bytes.raw);
  if constexpr (Width == 16) _mm_mask_storeu_epi8(to, static_cast<__mmask16>(mask), bytes.raw);
}
#endif

#if TYPEFLAT_PERMUTES
HWY_INLINE Bytes<64> compress(Bytes<64> bytes, std::uint64_t mask) {
  return {_mm512_mask_compress_epi8(bytes.raw, mask, bytes.raw)};
}
HWY_INLINE Bytes<64> expand(Bytes<64> bytes, std::uint64_t mask) {
  return {_mm512_mask_expand_epi8(bytes.raw, mask, bytes.raw)};
}
#endif

#if TYPEFLAT_VECTORS
/// The even, or the odd, 16-byte lanes of `low` and then of `high`.
template <int Width, bool Odd>
HWY_INLINE Bytes<Width> unzip_lanes(Bytes<Width> low, Bytes<Width> high) {
#if TYPEFLAT_MASKS
  if constexpr (Width == 64) return {_mm512_maskz_shuffle_i64x2(0xff, low.raw, high.raw, Odd ? 0xdd : 0x88)};
#endif
  if constexpr (Width == 32)
    return Odd ? hn::ConcatUpperUpper(Tag<Width>(), high, low)
               : hn::ConcatLowerLower(Tag<Width>(), high, low);
}

/// One or two 16-byte lanes, which are `pitch` apart.
template <int Width>
HWY_INLINE Bytes<Width> load_lanes(const std::byte* from, int64_t pitch) {
  if constexpr (Width == 16) {
    return load<16>(from);
  } else {
    return hn::Combine(Tag<Width>(), load<16>(from + pitch), load<16>(from));
  }
}

template <int Width, int Lane>
HWY_INLINE Bytes<16> lane_of(Bytes<Width> bytes) {
  if constexpr (Width == 16) {
    return bytes;
  } else {
    return Lane == 0 ? hn::LowerHalf(Tag<16>(), bytes) : hn::UpperHalf(Tag<16>(), bytes);
  }
}

/// Byte i of the result is byte `indices[i]` of the `Count` vectors that `vector_at` gives.
template <int Count, class VectorAt>
HWY_INLINE Bytes<shuffle_width> select_bytes(VectorAt vector_at, Bytes<shuffle_width> indices) {
#if TYPEFLAT_PERMUTES
  const auto from_two = [&](int k) {
    if (k + 1 == Count) return _mm512_maskz_permutexvar_epi8(~__mmask64{0}, indices.raw, vector_at(k).raw);
    return _mm512_permutex2var_epi8(vector_at(k).raw, indices.raw, vector_at(k + 1).raw);
  };
  if constexpr (Count <= 2) return {from_two(0)};
  return {_mm512_mask_blend_epi8(_mm512_movepi8_mask(indices.raw), from_two(0), from_two(2))};
#else
  const Tag<16> tag;
  auto result = hn::Zero(tag);
  for (int k = 0; k < Count; ++k) {
    const auto local = hn::Sub(indices, hn::Set(tag, static_cast<std::uint8_t>(16 * k)));
    const auto inside = hn::Eq(hn::And(local, hn::Set(tag, 0xf0)), hn::Zero(tag));
    result = hn::Or(result,
                    hn::TableLookupBytesOr0(vector_at(k), hn::IfThenElse(inside, local, hn::Set(tag, 0x80))));
  }
  return result;
#endif
}
#endif

}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
