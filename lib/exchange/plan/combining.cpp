#include "combining.hpp"

#include <cstring>

#include "normalise.hpp"
#include "overlap.hpp"
#include "walk.hpp"

namespace typeflat::detail::exchanging {
namespace {

/// Shorter runs fill too few vectors to be combined where they lie.
constexpr int64_t shortest_run_in_place = 256;

}  // namespace

Combining::Combining(const Layout& layout, int64_t count, Op op)
    : instances_(make_repeat(count, layout.extent(), layout.data().typed.node)),
      gathers_(!instances_->is_mixed() && instances_->size / instances_->segments < shortest_run_in_place &&
               provably_disjoint(*instances_)) {
  for (const ElementCount& type : layout.element_types()) {
    // One element is combined for the sake of the error.
    alignas(64) decltype(Cut::bytes) zero{};
    unpack_combine(Layout(type.element), cut_.bytes, zero.data(), 1, op);
    combiners_.emplace_back(type.element, combine_kernel(type.element, op));
  }
}

Combiner Combining::combiner_of(Element element) const {
  return std::ranges::find(combiners_, element, &std::pair<Element, Combiner>::first)->second;
}

void Combining::apply(const TypedBuffer& buffer, const std::byte* packed, int64_t begin, int64_t end) {
  if (begin == 0) cut_.place.length = 0;
  int64_t position = begin + continue_cut(buffer.memory(), packed, end - begin);
  if (gathers_) {
    const int64_t whole_end = end - ((end - position) % instances_->element.size);
    apply_gathered(buffer, packed + (position - begin), position, whole_end);
    position = whole_end;
  }
  if (position < end) apply_by_runs(buffer.memory(), packed + (position - begin), position, end);
}

int64_t Combining::continue_cut(std::byte* memory, const std::byte* packed, int64_t size) {
  if (cut_.place.length == 0) return 0;
  const int64_t taken = std::min(size, cut_.place.length - cut_.known);
  std::memcpy(cut_.bytes.data() + cut_.known, packed, as_size(taken));
  cut_.known += taken;
  if (cut_.known == cut_.place.length) {
    cut_.combiner(memory, {&cut_.place, 1}, cut_.bytes.data());
    cut_.place.length = 0;
  }
  return taken;
}

void Combining::apply_gathered(const TypedBuffer& buffer, const std::byte* packed, int64_t begin,
                               int64_t end) const {
  alignas(64) std::array<std::byte, 2048> scratch;
  while (begin < end) {
    const Segment all{0, std::min<int64_t>(std::ssize(scratch), end - begin)};
    buffer.run(Pack, scratch.data(), begin, begin + all.length);
    combiners_.front().second(scratch.data(), {&all, 1}, packed);
    buffer.run(Unpack, scratch.data(), begin, begin + all.length);
    begin += all.length;
    packed += all.length;
  }
}

void Combining::apply_by_runs(std::byte* memory, const std::byte* packed, int64_t begin, int64_t end) {
  int64_t left = end - begin;
  auto visit = [&](const auto& runs) {
    const Combiner combiner = combiner_of(runs.element);
    for (int64_t i = 0; i < runs.count && left > 0; ++i) {
      Segment run = runs[i];
      const int64_t rest = run.length > left ? left % runs.element.size : 0;
      run.length = std::min(run.length, left - rest);
      if (run.length > 0) combiner(memory, {&run, 1}, packed);
      packed += run.length;
      left -= run.length + rest;
      if (rest == 0) continue;
      cut_ = {{run.offset + run.length, runs.element.size}, combiner};
      continue_cut(memory, packed, rest);
    }
    return left > 0;
  };
  walk(*instances_, 0, begin, visit);
}

}  // namespace typeflat::detail::exchanging
