#include <bit>

#include "kernels/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ragged.cpp"
#include <hwy/foreach_target.h>

#include "kernels/moves-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace typeflat::detail::HWY_NAMESPACE {
namespace {

template <Direction Dir, class Run, class Order>
struct Ragged {
  HWY_FLATTEN static void run(const Step& base, std::byte* memory, std::byte* packed, int64_t first,
                              int64_t count, int64_t rows, int64_t row_stride) {
    const auto& step = as<RaggedStep>(base);
    const Order order(step.swap);
    const std::int32_t* const offsets = step.offsets + first;
    const std::uint16_t* const lengths = step.lengths.data() + first;
    for (; rows > 0; --rows, memory += row_stride) {
      in_batches<4>(
          count, [&](int64_t i) { return Segment{offsets[i], lengths[i]}; },
          [&](int64_t, Segment run) HWY_ATTR {
            transfer<Dir, Run>(memory + run.offset, packed, run.length, order);
            packed += run.length;
          });
    }
  }
};

#if TYPEFLAT_VECTORS && !TYPEFLAT_MASKS
/// A run of one to three bytes.
struct TinyRun {
  static HWY_INLINE void move(std::byte* to, const std::byte* from, int64_t length, Plain /*order*/) {
    const std::array bytes{from[0], from[length >> 1], from[length - 1]};
    to[0] = bytes[0];
    to[length >> 1] = bytes[1];
    to[length - 1] = bytes[2];
  }
};

/// A bit for each run of a batch that is no longer than `limit`.
HWY_INLINE std::uint64_t runs_up_to(std::uint16_t limit, const std::uint16_t* lengths) {
  const hn::ScalableTag<std::uint16_t> tag;
  std::uint64_t longer = 0;
  for (std::size_t i = 0; i < RaggedStep::batch; i += hn::Lanes(tag)) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Gt(hn::LoadU(tag, lengths + i), hn::Set(tag, limit)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    longer |= bits << i;
  }
  return ~longer;
}

template <Direction Dir>
HWY_FLATTEN void sorting(const Step& base, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                         int64_t rows, int64_t row_stride) {
  const auto& step = as<RaggedStep>(base);
  const int64_t start = step.position_of(first);
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    int64_t unit = first;
    for (; unit + RaggedStep::batch <= first + count; unit += RaggedStep::batch) {
      const std::int32_t* const offsets = step.offsets + unit;
      const std::uint16_t* const lengths = step.lengths.data() + unit;
      const int64_t* const ends = step.ends + unit;
      const std::array classes{runs_up_to(3, lengths),  runs_up_to(7, lengths),  runs_up_to(16, lengths),
                               runs_up_to(32, lengths), runs_up_to(64, lengths), runs_up_to(128, lengths)};
      const auto move = [&]<class Run>(Run, std::uint64_t runs) HWY_ATTR {
        for (; runs != 0; runs &= runs - 1) {
          const int i = std::countr_zero(runs);
          transfer<Dir, Run>(memory + offsets[i], packed + (ends[i] - lengths[i] - start), lengths[i],
                             Plain(1));
        }
      };
      move(ShortRun<32, 32>(), classes[4] ^ classes[3]);
      move(ShortRun<16, 16>(), classes[3] ^ classes[2]);
      move(ShortRun<64, 64>(), classes[5] ^ classes[4]);
      move(BranchingRun(), ~classes[5]);
      move(ShortRun<8, 8>(), classes[2] ^ classes[1]);
      move(ShortRun<4, 4>(), classes[1] ^ classes[0]);
      move(TinyRun(), classes[0]);
    }
    Ragged<Dir, BranchingRun, Plain>::run(step, memory, packed + (step.position_of(unit) - start), unit,
                                          first + count - unit, 1, 0);
  }
}

Kernels choose_sorting() { return {sorting<Pack>, sorting<Unpack>}; }
#else
Kernels choose_sorting() { return {}; }
#endif

template <Direction Dir, class Run, class Order>
struct Wide {
  static void run(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                  int64_t rows, int64_t row_stride) {
    const Order order(as<ListStep>(step).swap);
    const Node& list = *as<ListStep>(step).list;
    for (; rows > 0; --rows, memory += row_stride) {
      for (int64_t i = first; i < first + count; ++i) {
        const int64_t length = list.size_of(i);
        transfer<Dir, Run>(memory + list.offsets[i], packed, length, order);
        packed += length;
      }
    }
  }
};

int64_t copy_lists(std::span<const Segment> from_list, const void* source, ListPosition& from_position,
                   std::span<const Segment> to_list, void* destination, ListPosition& to_position,
                   int64_t limit) {
  ListPosition from = from_position;
  ListPosition to = to_position;
  int64_t left = limit;
  while (from.index < from_list.size() && to.index < to_list.size() && left > 0) {
    const Segment read = from_list[from.index];
    const Segment written = to_list[to.index];
    const int64_t length = std::min(std::min(read.length - from.done, written.length - to.done), left);
    if (length < 0) break;
    AnyRun<64>::move(address_at(destination, written.offset + to.done),
                     address_at(source, read.offset + from.done), length, Plain(1));
    left -= length;
    // Which list moves on is unpredictable, so this does not branch.
    const auto advance = [length](ListPosition& position, int64_t whole) {
      const auto finished = static_cast<int64_t>(position.done + length == whole);
      position = {position.index + as_size(finished), (position.done + length) & (finished - 1)};
    };
    advance(from, read.length);
    advance(to, written.length);
  }
  from_position = from;
  to_position = to;
  return limit - left;
}

Kernels choose_ragged(int64_t typical, bool swap) {
  if (swap) return both_ways<Ragged, AnyRun<64>, Swapped>;
  if (typical <= 16) return both_ways<Ragged, AnyRun<16>, Plain>;
  return typical <= 32 ? both_ways<Ragged, AnyRun<32>, Plain> : both_ways<Ragged, AnyRun<64>, Plain>;
}

Kernels choose_wide(bool swap) {
  return swap ? both_ways<Wide, AnyRun<64>, Swapped> : both_ways<Wide, AnyRun<64>, Plain>;
}

ListCopy choose_list_copy() { return copy_lists; }

}  // namespace
}  // namespace typeflat::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace typeflat::detail {

HWY_EXPORT(choose_ragged);
HWY_EXPORT(choose_sorting);
HWY_EXPORT(choose_wide);
HWY_EXPORT(choose_list_copy);

Kernels ragged_kernels(int64_t typical, bool swap) {
  return HWY_DYNAMIC_DISPATCH(choose_ragged)(typical, swap);
}
Kernels sorting_kernels() { return HWY_DYNAMIC_DISPATCH(choose_sorting)(); }
Kernels wide_kernels(bool swap) { return HWY_DYNAMIC_DISPATCH(choose_wide)(swap); }
ListCopy list_copy_kernel() { return HWY_DYNAMIC_DISPATCH(choose_list_copy)(); }

}  // namespace typeflat::detail
#endif
