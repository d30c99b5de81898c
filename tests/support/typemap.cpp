#include "typemap.hpp"

#include <algorithm>

namespace typeflat::test {
namespace {

/// Adds the elements of an array for which `chosen(dimension, index)` holds in every dimension.
template <class Chosen>
void add_array(Typemap& map, const Typemap& type, const Numbers& sizes, Order order, Chosen chosen) {
  int64_t total = 1;
  for (const int64_t size : sizes) total *= size;
  for (int64_t linear = 0; linear < total; ++linear) {
    bool inside = true;
    int64_t rest = linear;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const std::size_t dimension = order == Order::C ? sizes.size() - 1 - i : i;
      inside = inside && chosen(dimension, rest % sizes[dimension]);
      rest /= sizes[dimension];
    }
    if (inside) map.add(type, linear * type.extent);
  }
  map.lower_marker = 0;
  map.upper_marker = total * type.extent;
}

void add_darray(Typemap& map, const Typemap& type, const Recipe& recipe) {
  Numbers sizes(recipe.dimensions.size());
  Numbers coordinates(sizes.size());
  int64_t rank = recipe.numbers[0];
  for (std::size_t i = sizes.size(); i-- > 0; rank /= recipe.dimensions[i].processes) {
    sizes[i] = recipe.dimensions[i].size;
    coordinates[i] = rank % recipe.dimensions[i].processes;
  }
  add_array(map, type, sizes, recipe.order, [&](std::size_t i, int64_t index) {
    const auto [size, distribution, processes, block] = recipe.dimensions[i];
    const int64_t usual = distribution == Distribution::Cyclic ? 1 : (size + processes - 1) / processes;
    return index / (block > 0 ? block : usual) % processes == coordinates[i];
  });
}

void set_bounds(Typemap& map) {
  int64_t lowest = map.entries.empty() ? 0 : INT64_MAX;
  int64_t highest = map.entries.empty() ? 0 : INT64_MIN;
  int64_t alignment = 1;
  for (const auto& [offset, element] : map.entries) {
    lowest = std::min(lowest, offset);
    highest = std::max(highest, offset + element.size);
    alignment = std::max<int64_t>(alignment, element.size / (element.name().ends_with("complex") ? 2 : 1));
  }
  map.lower = map.lower_marker.value_or(lowest);
  map.extent = map.upper_marker.value_or(highest) - map.lower;
  while (!map.upper_marker && map.extent % alignment != 0) ++map.extent;
}

}  // namespace

void Typemap::add(const Typemap& type, int64_t offset, int64_t count) {
  for (; count > 0; --count, offset += type.extent) {
    for (const Entry& entry : type.entries) entries.push_back({offset + entry.offset, entry.element});
    if (type.lower_marker)
      lower_marker = std::min(lower_marker.value_or(INT64_MAX), offset + *type.lower_marker);
    if (type.upper_marker)
      upper_marker = std::max(upper_marker.value_or(INT64_MIN), offset + *type.upper_marker);
  }
}

Typemap Typemap::times(int64_t count) const {
  Typemap all;
  all.add(*this, 0, count);
  return all;
}

Numbers Typemap::offsets() const {
  Numbers bytes;
  for (const auto& [offset, element] : entries) {
    for (int i = 0; i < element.size; ++i) bytes.push_back(offset + i);
  }
  return bytes;
}

List Typemap::segments() const { return segments_of(offsets()); }

Typemap typemap_of(const Recipe& recipe) {
  using enum Constructor;
  Typemap map;
  const Typemap type = recipe.children.empty() ? Typemap() : typemap_of(recipe.children[0]);
  const Numbers& n = recipe.numbers;
  const bool scaled =
      recipe.constructor == Vector || recipe.constructor == Indexed || recipe.constructor == IndexedBlock;
  const int64_t unit = scaled ? type.extent : 1;
  switch (recipe.constructor) {
    case Basic: map.entries = {{0, recipe.basic}}; break;
    case Contiguous: map.add(type, 0, n[0]); break;
    case Vector:
    case Hvector:
      for (int64_t i = 0; i < n[0]; ++i) map.add(type, i * n[2] * unit, n[1]);
      break;
    case Resized: map = {type.entries, n[0], n[0] + n[1]}; break;
    case Subarray:
      add_array(map, type, n, recipe.order, [&](std::size_t i, int64_t index) {
        return index >= recipe.places[i] && index < recipe.places[i] + recipe.lengths[i];
      });
      break;
    case Darray: add_darray(map, type, recipe); break;
    default:
      for (std::size_t i = 0; i < recipe.places.size(); ++i) {
        map.add(recipe.constructor == Struct ? typemap_of(recipe.children[i]) : type, recipe.places[i] * unit,
                recipe.lengths[i]);
      }
  }
  set_bounds(map);
  if (recipe.host_bounds) std::tie(map.lower, map.extent) = *recipe.host_bounds;
  return map;
}

List segments_of(const Numbers& offsets) {
  List list;
  for (const int64_t offset : offsets) {
    if (list.empty() || list.back().offset + list.back().length != offset) list.push_back({offset, 0});
    ++list.back().length;
  }
  return list;
}

bool has_repeats(Numbers offsets) {
  std::ranges::sort(offsets);
  return std::ranges::adjacent_find(offsets) != offsets.end();
}

Bytes gather(const std::byte* base, const Numbers& offsets) {
  Bytes packed(offsets.size());
  for (std::size_t i = 0; i < offsets.size(); ++i) packed[i] = base[offsets[i]];
  return packed;
}

void scatter(const Bytes& packed, std::byte* base, const Numbers& offsets) {
  for (std::size_t i = 0; i < packed.size(); ++i) base[offsets[i]] = packed[i];
}

}  // namespace typeflat::test
