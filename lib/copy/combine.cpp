#include "typeflat/combine.hpp"

#include "buffer.hpp"
#include "kernels/kernels.hpp"
#include "normalise.hpp"
#include "overlap.hpp"
#include "segments.hpp"
#include "walk.hpp"

namespace typeflat {
namespace {

using namespace detail;

Combiner require_combiner(Element element, Op op) {
  constexpr auto names = std::to_array(
      {"Sum", "Product", "Min", "Max", "LogicalAnd", "LogicalOr", "LogicalXor", "BitAnd", "BitOr", "BitXor"});
  const auto index = static_cast<std::size_t>(op);
  if (index >= names.size()) fail(ErrorClass::Op, "unknown op ", index);
  const Combiner combiner = combine_kernel(element, op);
  if (combiner == nullptr) fail(ErrorClass::Op, "op ", names[index], " is not defined on ", element.name());
  return combiner;
}

/// Gathers, combines whole vectors and scatters, which is right only if no element is selected twice.
void combine_gathered(const TypedBuffer& buffer, const std::byte* packed, Combiner combiner) {
  alignas(64) std::array<std::byte, 2048> scratch;
  for (int64_t begin = 0, end = 0; begin < buffer.size(); begin = end) {
    end = std::min<int64_t>(begin + std::ssize(scratch), buffer.size());
    const Segment all{0, end - begin};
    buffer.run(Pack, scratch.data(), begin, end);
    combiner(scratch.data(), {&all, 1}, packed + begin);
    buffer.run(Unpack, scratch.data(), begin, end);
  }
}

void combine_mixed(const Node& node, std::byte* memory, const std::byte* packed,
                   const std::vector<ElementCount>& types, Op op) {
  std::vector<Combiner> combiners;
  combiners.reserve(types.size());
  for (const ElementCount& type : types) combiners.push_back(require_combiner(type.element, op));
  for_each_run(node, [&](int64_t offset, int64_t length, Element element) {
    const Segment run{offset, length};
    combiners[as_size(std::ranges::find(types, element, &ElementCount::element) - types.begin())](
        memory, {&run, 1}, packed);
    packed += length;
  });
}

}  // namespace

int64_t unpack_combine(const Layout& layout, std::span<const std::byte> packed, void* destination,
                       int64_t count, Op op) {
  if (op == Op::Replace) return unpack(layout, packed, destination, count);
  const TypedBuffer buffer("destination", layout, destination, count);
  const std::byte* values = checked_packed(packed, buffer.size());
  if (buffer.size() == 0) return 0;
  const NodePtr all = make_repeat(count, layout.extent(), layout.data().typed.node);
  if (all->is_mixed()) {
    combine_mixed(*all, buffer.memory(), values, layout.element_types(), op);
    return buffer.size();
  }
  const Combiner combiner = require_combiner(all->element, op);
  if (all->size / all->segments < 256 && provably_disjoint(*all)) {
    combine_gathered(buffer, values, combiner);
  } else {
    for_each_batch({0, all}, 0, all->size, [&](std::span<const Segment> segments) {
      combiner(buffer.memory(), segments, values);
      for (const Segment& segment : segments) values += segment.length;
    });
  }
  return buffer.size();
}

}  // namespace typeflat
