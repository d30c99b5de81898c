#include "typeflat/builders.hpp"

#include <memory_resource>
#include <unordered_map>

#include "layout_data.hpp"
#include "normalise.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// Widens `markers` by those of `length` instances of `type` at `offset`.
void inherit_markers(Markers& markers, const LayoutData& type, int64_t offset, int64_t length) {
  if (length == 0 || (!type.markers.lower && !type.markers.upper)) return;
  const int64_t last = add(offset, multiply(length - 1, type.extent));
  if (type.markers.lower) {
    const int64_t lower = add(std::min(offset, last), *type.markers.lower);
    markers.lower = std::min(lower, markers.lower.value_or(lower));
  }
  if (type.markers.upper) {
    const int64_t upper = add(std::max(offset, last), *type.markers.upper);
    markers.upper = std::max(upper, markers.upper.value_or(upper));
  }
}

NodePtr make_block(int64_t length, const LayoutData& type) {
  return make_repeat(length, type.extent, type.typed.node);
}

void require_same_size(const char* name, int64_t size, Indices displacements) {
  if (checked_list_size(size) != displacements.size()) {
    fail(ErrorClass::Arg, name, " has ", size, " entries but displacements has ", displacements.size());
  }
}

int64_t length_in(Indices block_lengths, int64_t i) {
  const int64_t length = block_lengths[i];
  if (length < 0) fail(ErrorClass::Count, "block_lengths[", i, "] is negative: ", length);
  return length;
}

/// Block i is `length_at(i)` instances of `type_at(i)`, at `displacements[i] * unit` bytes.
template <class LengthAt, class TypeAt>
Layout list_of_blocks(LengthAt length_at, Indices displacements, int64_t unit, TypeAt type_at) {
  Markers markers;
  using Key = std::pair<const LayoutData*, int64_t>;
  const auto hash = [](const Key& key) {
    return std::hash<const void*>()(key.first) + (as_size(key.second) * 31);
  };
  std::array<std::byte, 2048> room;
  std::pmr::monotonic_buffer_resource arena(room.data(), room.size());
  std::pmr::unordered_map<Key, NodePtr, decltype(hash)> blocks(&arena);
  std::vector<Placed> entries;
  entries.reserve(as_size(displacements.size()));
  for (int64_t i = 0; i < displacements.size(); ++i) {
    const int64_t length = length_at(i);
    if (length == 0) continue;
    const LayoutData& type = type_at(i);
    const int64_t offset = multiply(displacements[i], unit);
    inherit_markers(markers, type, offset, length);
    NodePtr& block = blocks[{&type, length}];
    if (!block) block = make_block(length, type);
    entries.push_back({add(offset, type.typed.offset), block});
  }
  return make_layout(make_sequence(std::move(entries), Typing::Typed), markers);
}

/// The same for one type whose blocks are single runs, with no node per block.
template <class LengthAt>
Layout list_of_runs(LengthAt length_at, Indices displacements, int64_t unit, const LayoutData& type) {
  Markers markers;
  const bool marked = type.markers.lower || type.markers.upper;
  const auto run_at = [=, &markers, &type, size = type.size](int64_t i) {
    const int64_t length = length_at(i);
    const int64_t offset = length == 0 ? 0 : multiply(displacements[i], unit);
    if (marked) inherit_markers(markers, type, offset, length);
    return Segment{offset, multiply(length, size)};
  };
  const Placed runs = make_runs(displacements.size(), run_at, type.typed.node->element);
  return make_layout(runs.shifted(type.typed.offset), markers);
}

Layout even_blocks(int64_t length, Indices displacements, int64_t unit, const LayoutData& type) {
  if (require_count("block_length", length) == 0) return {};
  if (type.is_dense()) return list_of_runs([=](int64_t) { return length; }, displacements, unit, type);
  Markers markers;
  Array<int64_t> offsets(checked_list_size(displacements.size()));
  for (int64_t i = 0; i < offsets.size(); ++i) offsets[i] = multiply(displacements[i], unit);
  if (!offsets.empty()) {
    const auto [lowest, highest] = std::ranges::minmax(offsets);
    for (const int64_t offset : {lowest, highest}) inherit_markers(markers, type, offset, length);
  }
  return make_layout(make_indexed(std::move(offsets), make_block(length, type)).shifted(type.typed.offset),
                     markers);
}

Layout uneven_blocks(Indices block_lengths, Indices displacements, int64_t unit, const LayoutData& type) {
  require_same_size("block_lengths", block_lengths.size(), displacements);
  const auto length_at = [=](int64_t i) { return length_in(block_lengths, i); };
  if (type.is_dense()) return list_of_runs(length_at, displacements, unit, type);
  int64_t even = 0;
  while (even < block_lengths.size() && length_at(even) == block_lengths[0]) ++even;
  if (even > 0 && even == block_lengths.size())
    return even_blocks(block_lengths[0], displacements, unit, type);
  return list_of_blocks(length_at, displacements, unit,
                        [only = &type](int64_t) -> const LayoutData& { return *only; });
}

}  // namespace

Layout contiguous(int64_t count, const Layout& type) {
  return hvector(1, require_count("count", count), 0, type);
}

Layout vector(int64_t count, int64_t block_length, int64_t stride, const Layout& type) {
  return hvector(count, block_length, count > 1 ? multiply(stride, type.extent()) : 0, type);
}

Layout hvector(int64_t count, int64_t block_length, int64_t stride, const Layout& type) {
  require_count("count", count);
  if (require_count("block_length", block_length) == 0 || count == 0) return {};
  const LayoutData& data = type.data();
  Markers markers;
  for (const int64_t offset : {int64_t{0}, multiply(count - 1, stride)}) {
    inherit_markers(markers, data, offset, block_length);
  }
  return make_layout({data.typed.offset, make_repeat(count, stride, make_block(block_length, data))},
                     markers);
}

Layout indexed(Indices block_lengths, Indices displacements, const Layout& type) {
  return uneven_blocks(block_lengths, displacements, type.extent(), type.data());
}

Layout hindexed(Indices block_lengths, Indices displacements, const Layout& type) {
  return uneven_blocks(block_lengths, displacements, 1, type.data());
}

Layout indexed_block(int64_t block_length, Indices displacements, const Layout& type) {
  return even_blocks(block_length, displacements, type.extent(), type.data());
}

Layout hindexed_block(int64_t block_length, Indices displacements, const Layout& type) {
  return even_blocks(block_length, displacements, 1, type.data());
}

Layout structure(Indices block_lengths, Indices displacements, std::span<const Layout> types) {
  require_same_size("block_lengths", block_lengths.size(), displacements);
  require_same_size("types", std::ssize(types), displacements);
  const auto is_first = [&](const Layout& type) { return &type.data() == &types.front().data(); };
  if (!types.empty() && std::ranges::all_of(types, is_first))
    return hindexed(block_lengths, displacements, types.front());
  return list_of_blocks([=](int64_t i) { return length_in(block_lengths, i); }, displacements, 1,
                        [=](int64_t i) -> const LayoutData& { return types[as_size(i)].data(); });
}

Layout resized(const Layout& type, int64_t lower_bound, int64_t extent) {
  return make_layout(type.data().typed, {lower_bound, add(lower_bound, extent)});
}

Layout from_segments(std::span<const Segment> segments) {
  const auto run_at = [=](int64_t i) {
    const Segment segment = segments[as_size(i)];
    if (segment.length < 0) fail(ErrorClass::Count, "segments[", i, "].length is negative: ", segment.length);
    return segment;
  };
  return make_layout(make_runs(std::ssize(segments), run_at, Basic::Byte));
}

}  // namespace typeflat
