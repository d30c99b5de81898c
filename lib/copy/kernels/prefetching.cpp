#include "kernels/kernels.hpp"
#include "kernels/prefetch.hpp"
#include "loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/prefetching.cpp"
#include <hwy/foreach_target.h>

#include "kernels/moves-inl.hpp"

// Kernels for data beyond the caches.
HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

HWY_INLINE int64_t skew_of(const std::byte* address) {
  return static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(address) % line_size);
}

/// Writes a whole cache line without reading it first.
HWY_INLINE void stream_line(std::byte* to, const std::byte* from) {
#if TYPEFLAT_VECTORS
  for (int i = 0; i < line_size; i += vector_width)
    hn::Stream(load<vector_width>(from + i), Tag<vector_width>(), reinterpret_cast<std::uint8_t*>(to + i));
#else
  std::memcpy(to, from, line_size);
#endif
}

/// Hands a kernel the next bytes of a packed buffer.
template <bool Near>
class PackedCursor {
 public:
  explicit PackedCursor(std::byte* packed) : next_(packed) {}

  template <class Move>
  HWY_INLINE void take(int64_t size, Move move) {
    constexpr int64_t ahead = 4096;
    prefetch<Near>(next_ + ahead, size);
    move(std::exchange(next_, next_ + size));
  }
  void finish() {}

 private:
  std::byte* next_;
};

/// The same for a pack, by way of a small buffer from which whole lines are streamed.
class StreamingCursor {
 public:
  explicit StreamingCursor(std::byte* packed) { start(packed); }  // NOLINT(*-member-init)

  template <class Move>
  HWY_INLINE void take(int64_t size, Move move) {
    if (HWY_UNLIKELY(size > capacity)) {
      finish();
      move(line_ + filled_);
      return start(line_ + filled_ + size);
    }
    move(buffer_.data() + filled_);
    filled_ += size;
    const int64_t whole = filled_ / line_size * line_size;
    if (whole == 0) return;
    int64_t done = 0;
    if (HWY_UNLIKELY(foreign_ != 0)) {
      std::memcpy(line_ + foreign_, buffer_.data() + foreign_, as_size(line_size - foreign_));
      foreign_ = 0;
      done = line_size;
    }
    std::byte* const line = line_;
    for (; done < whole; done += line_size) stream_line(line + done, buffer_.data() + done);
    move_exactly<line_size>(buffer_.data(), buffer_.data() + whole, Plain(1));
    line_ += whole;
    filled_ -= whole;
  }

  void finish() { std::memcpy(line_ + foreign_, buffer_.data() + foreign_, as_size(filled_ - foreign_)); }

 private:
  static constexpr int64_t capacity = 8192;

  void start(std::byte* packed) {
    filled_ = foreign_ = skew_of(packed);
    line_ = packed - foreign_;
  }

  alignas(line_size) std::array<std::byte, capacity + (2 * line_size)> buffer_;
  std::byte* line_;  ///< Where the buffer's first byte belongs.
  int64_t filled_;
  int64_t foreign_;  ///< The bytes of the first line that lie before the packed buffer.
};

template <bool Near>
HWY_INLINE void prefetch_units(const LoopStep& loop, const std::byte* memory, int64_t first, int64_t count) {
  const int64_t span = loop.body->span();
  const int64_t stride = loop.stride;
  memory += (first * stride) + loop.body->lower;
  if (std::abs(stride) < span + line_size) {
    const int64_t reach = (count - 1) * stride;
    return prefetch<Near>(memory + std::min<int64_t>(reach, 0), std::abs(reach) + span);
  }
  if (span <= 8) {  // Seldom crosses a line.
    for (int64_t i = 0; i < count; ++i) prefetch<Near>(memory + (i * stride), 1);
    return;
  }
  for (int64_t i = 0; i < count; ++i) prefetch<Near>(memory + (i * stride), span);
}

template <bool Near>
HWY_INLINE void prefetch_units(const TableStep& table, const std::byte* memory, int64_t first,
                               int64_t count) {
  const int64_t last = std::min(first + count, table.units) - 1;
  if (last < first) return;
  const Node* const item = table.list->child.get();
  const auto span_of = [&](int64_t i) {
    return item != nullptr ? item->span() : table.position_of(i + 1) - table.position_of(i);
  };
  if (item != nullptr) memory += item->lower;
  const std::int32_t* const offsets = table.offsets;
  const int64_t reach = int64_t{offsets[last]} - offsets[first];
  const int64_t gaps = reach - (table.position_of(last) - table.position_of(first));
  if (table.list->monotonic && gaps < line_size * count)
    return prefetch<Near>(memory + offsets[first], reach + span_of(last));
  for (int64_t i = first; i <= last; ++i) prefetch<Near>(memory + offsets[i], span_of(i));
}

template <bool Near>
HWY_INLINE void prefetch_units(const WindowStep& /*windows*/, const std::byte* memory, int64_t first,
                               int64_t count) {
  prefetch<Near>(memory + (first * line_size), count * line_size);
}

template <Direction Dir, Manner Way, class Family>
void prefetching(const Step& base, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                 int64_t rows, int64_t row_stride) {
  constexpr bool near = is_near(Way);
  const auto& step = as<PrefetchStep>(base);
  const auto& wrapped = as<Family>(*step.wrapped);
  std::conditional_t<streams(Way), StreamingCursor, PackedCursor<near>> cursor(packed);
  const int64_t together = count == step.units ? std::max<int64_t>(step.batch / count, 1) : 1;
  for (; rows > 0; rows -= together, memory += together * row_stride) {
    const int64_t taken = std::min(together, rows);
    for (int64_t unit = first; unit < first + count; unit += step.batch) {
      const int64_t units = std::min(step.batch, first + count - unit);
      // The last unit of a loop may be short.
      const int64_t end = unit + units == step.units ? step.size : step.position_of(unit + units);
      for (int64_t row = 0; row < taken; ++row)
        prefetch_units<near>(wrapped, memory + step.bytes_ahead + (row * row_stride), unit + step.units_ahead,
                             units);
      cursor.take(taken * (end - step.position_of(unit)), [&](std::byte* next) {
        wrapped.kernels[Dir](wrapped, memory, next, unit, units, taken, row_stride);
      });
    }
  }
  cursor.finish();
}

/// Beyond the caches, narrow stores in strictly rising order are up to twice as fast as aligned wide ones.
template <bool Near>
HWY_INLINE void move_far(std::byte* to, const std::byte* from, int64_t length, int64_t to_ahead,
                         int64_t from_ahead) {
  constexpr int width = 16;
  int64_t done = 0;
  for (; done < length - line_size; done += line_size) {
    prefetch_line<Near>(from + done + from_ahead);
    prefetch_line<Near>(to + done + to_ahead);
    for (int i = 0; i < line_size; i += width) move_exactly<width>(to + done + i, from + done + i, Plain(1));
  }
  for (; done < length - width; done += width) move_exactly<width>(to + done, from + done, Plain(1));
  move_exactly<width>(to + length - width, from + length - width, Plain(1));
}

/// Streams the lines that a run fills, and shares the two at its ends with its neighbours.
template <bool Near>
HWY_INLINE void stream_far(std::byte* to, const std::byte* from, int64_t length, int64_t to_ahead,
                           int64_t from_ahead) {
  int64_t done = (line_size - skew_of(to)) % line_size;
  prefetch_line<Near>(from + from_ahead);
  if (to_ahead >= length || to_ahead <= -length) {
    if (skew_of(to + to_ahead) != 0) prefetch_line<Near>(to + to_ahead);
    if (skew_of(to + to_ahead + length) != 0) prefetch_line<Near>(to + to_ahead + length);
  }
  AnyRun<64>::move(to, from, done, Plain(1));
  for (; done <= length - line_size; done += line_size) {
    prefetch_line<Near>(from + done + from_ahead + line_size);
    stream_line(to + done, from + done);
  }
  AnyRun<64>::move(to + done, from + done, length - done, Plain(1));
}

template <Direction Dir, Manner Way>
void far_runs(const Step& base, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
              int64_t rows, int64_t row_stride) {
  const auto& step = as<StridedStep>(base);
  const int64_t length = step.length;
  const std::array ahead{prefetch_distance(length, step.stride), prefetch_distance(length, step.unit_size)};
  for (memory += first * step.stride; rows > 0; --rows, memory += row_stride, packed += step.size) {
    for (int64_t i = 0; i < count; ++i) {
      const std::array runs{memory + (i * step.stride), packed + (i * step.unit_size)};
      if constexpr (streams(Way)) {
        stream_far<is_near(Way)>(runs[1 - Dir], runs[Dir], length, ahead[1 - Dir], ahead[Dir]);
      } else {
        move_far<is_near(Way)>(runs[1 - Dir], runs[Dir], length, ahead[1 - Dir], ahead[Dir]);
      }
    }
  }
}

/// An unpack of short runs fills no whole lines, and so only prefetches.
template <class Family>
Kernels prefetching_in(Manner manner) {
  using enum Manner;
  const Kernel unpack =
      is_near(manner) ? prefetching<Unpack, PrefetchNear, Family> : prefetching<Unpack, PrefetchFar, Family>;
  switch (manner) {
    case PrefetchNear: return {prefetching<Pack, PrefetchNear, Family>, unpack};
    case StreamNear: return {prefetching<Pack, StreamNear, Family>, unpack};
    case StreamFar: return {prefetching<Pack, StreamFar, Family>, unpack};
    default: return {prefetching<Pack, PrefetchFar, Family>, unpack};
  }
}

Kernels choose_loop(Manner manner) { return prefetching_in<LoopStep>(manner); }
Kernels choose_table(Manner manner) { return prefetching_in<TableStep>(manner); }
Kernels choose_window(Manner manner) { return prefetching_in<WindowStep>(manner); }

Kernels choose_far(Manner manner) {
  using enum Manner;
  switch (manner) {
    case PrefetchNear: return {far_runs<Pack, PrefetchNear>, far_runs<Unpack, PrefetchNear>};
    case StreamNear: return {far_runs<Pack, StreamNear>, far_runs<Unpack, StreamNear>};
    case StreamFar: return {far_runs<Pack, StreamFar>, far_runs<Unpack, StreamFar>};
    default: return {far_runs<Pack, PrefetchFar>, far_runs<Unpack, PrefetchFar>};
  }
}

}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat::detail {

HWY_EXPORT(choose_loop);
HWY_EXPORT(choose_table);
HWY_EXPORT(choose_window);
HWY_EXPORT(choose_far);

Kernels prefetching_kernels(const LoopStep& /*wrapped*/, Manner manner) {
  return HWY_DYNAMIC_DISPATCH(choose_loop)(manner);
}
Kernels prefetching_kernels(const TableStep& /*wrapped*/, Manner manner) {
  return HWY_DYNAMIC_DISPATCH(choose_table)(manner);
}
Kernels prefetching_kernels(const WindowStep& /*wrapped*/, Manner manner) {
  return HWY_DYNAMIC_DISPATCH(choose_window)(manner);
}
Kernels far_run_kernels(Manner manner) { return HWY_DYNAMIC_DISPATCH(choose_far)(manner); }

}  // namespace typeflat::detail
#endif
