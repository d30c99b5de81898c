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
  HWY_FLATTEN static void run(const Step& step, std::byte* memory, std::byte* packed, int64_t first,
                              int64_t count, int64_t rows, int64_t row_stride) {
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

template <Direction Dir, class Run, class Order>
struct Wide {
  static void run(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                  int64_t rows, int64_t row_stride) {
    const Order order(step.swap);
    const Node& list = *step.list;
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
HWY_EXPORT(choose_wide);
HWY_EXPORT(choose_list_copy);

Kernels ragged_kernels(int64_t typical, bool swap) {
  return HWY_DYNAMIC_DISPATCH(choose_ragged)(typical, swap);
}
Kernels wide_kernels(bool swap) { return HWY_DYNAMIC_DISPATCH(choose_wide)(swap); }
ListCopy list_copy_kernel() { return HWY_DYNAMIC_DISPATCH(choose_list_copy)(); }

}  // namespace typeflat::detail
#endif
