#include "kernels/kernels.hpp"

namespace typeflat::detail {
namespace {

/// Into the second-level cache, which can have many more misses outstanding than the first.
void prefetch(const std::byte* start, int64_t length) {
  for (int64_t done = 0; done < length - 1; done += 64) __builtin_prefetch(start + done, 0, 2);
  __builtin_prefetch(start + length - 1, 0, 2);
  asm volatile("");  // GCC drops calls to a function that only prefetches.
}

void prefetch_entries(const Step& step, const std::byte* memory, int64_t first, int64_t last) {
  if (first >= last) return;
  const auto length_of = [&](int64_t i) { return step.length != 0 ? step.length : step.lengths[i]; };
  const int64_t reach = int64_t{step.offsets[last - 1]} - step.offsets[first];
  const int64_t gaps = reach - (step.position_of(last - 1) - step.position_of(first));
  if (step.list->monotonic && gaps < 80 * (last - first))
    return prefetch(memory + step.offsets[first], reach + length_of(last - 1));
  for (int64_t i = first; i < last; ++i) prefetch(memory + step.offsets[i], length_of(i));
}

void prefetch_units(const Step& step, const std::byte* memory, int64_t first, int64_t count) {
  memory += step.ahead;
  if (!step.masks.empty()) return prefetch(memory + (64 * first), 64 * count);
  if (step.offsets != nullptr) {
    if (step.ahead == 0) first += 4 * step.units_prefetched;
    return prefetch_entries(step, memory, first, std::min(first + count, step.units));
  }
  const int64_t span = step.body->span();
  memory += (first * step.stride) + step.body->lower;
  if (std::abs(step.stride) < span + 64) {
    const int64_t reach = (count - 1) * step.stride;
    return prefetch(memory + std::min<int64_t>(reach, 0), std::abs(reach) + span);
  }
  for (int64_t i = 0; i < count; ++i) prefetch(memory + (i * step.stride), span);
}

template <Direction Dir>
void prefetching(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                 int64_t rows, int64_t row_stride) {
  constexpr int64_t packed_ahead = 4096;
  if (count == step.units && step.units_prefetched >= count) {
    for (int64_t together = 0; rows > 0;
         rows -= together, memory += together * row_stride, packed += together * step.size) {
      together = std::min(step.units_prefetched / count, rows);
      for (int64_t row = 0; row < together; ++row)
        prefetch_units(step, memory + (row * row_stride), 0, count);
      prefetch(packed + packed_ahead, together * step.size);
      step.wrapped[Dir](step, memory, packed, 0, count, together, row_stride);
    }
    return;
  }
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    std::byte* next = packed;
    for (int64_t unit = first; unit < first + count; unit += step.units_prefetched) {
      const int64_t units = std::min(step.units_prefetched, first + count - unit);
      const int64_t size = step.position_of(unit + units) - step.position_of(unit);
      prefetch_units(step, memory, unit, units);
      prefetch(next + packed_ahead, size);
      step.wrapped[Dir](step, memory, std::exchange(next, next + size), unit, units, 1, 0);
    }
  }
}

}  // namespace

Kernels prefetching_kernels() { return {prefetching<Pack>, prefetching<Unpack>}; }

}  // namespace typeflat::detail
