#include "typeflat/chunks.hpp"

#include <map>

#include "dimensions.hpp"
#include "level.hpp"
#include "typeflat/builders.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// Calls `visit(index)` for each chunk that holds an element of any of `levels`.
void find_chunks(const std::vector<const Level*>& levels, std::size_t depth, int64_t index,
                 const Chunking& chunking, const std::function<void(int64_t)>& visit) {
  if (depth == chunking.grid().rank()) return visit(index);
  const std::size_t i = chunking.grid().dimension_at(depth);
  const int64_t size = chunking.chunk_shape().sizes()[i];
  for (int64_t upper = 0;;) {
    int64_t first = INT64_MAX;
    for (const Level* level : levels) {
      const auto rest = level->between(upper, INT64_MAX);
      if (!rest.empty()) first = std::min(first, rest.front().first_from(upper));
    }
    if (first == INT64_MAX) return;
    upper = first + std::min(size - (first % size), INT64_MAX - first);
    std::vector<const Level*> below;
    for (const Level* level : levels) {
      for (const Span& span : level->between(first, upper)) {
        if (span.first_from(first) < upper) below.push_back(span.below.get());
      }
    }
    std::ranges::sort(below);
    below.erase(std::ranges::unique(below).begin(), below.end());
    find_chunks(below, depth + 1, index + (first / size * chunking.grid().strides()[i]), chunking, visit);
  }
}

}  // namespace

Chunking::Chunking(const Shape& array, const Coordinates& chunk_sizes)
    : array_(array), chunk_(chunk_sizes, array.order()) {
  require_rank("chunk_sizes", chunk_sizes, array.rank());
  Coordinates chunks = chunk_sizes;
  for (std::size_t i = 0; i < array.rank(); ++i) {
    if (chunk_sizes[i] == 0) fail(ErrorClass::Arg, "chunks are empty in dimension ", i);
    chunks[i] = divide_up(array.sizes()[i], chunk_sizes[i]);
  }
  grid_ = Shape(chunks, array.order());
}

int64_t Chunking::index_of(const Coordinates& element) const {
  array_.require_inside(element, Coordinates::filled(array_.rank(), 1));
  Coordinates chunk = element;
  std::ranges::transform(element, chunk_.sizes(), chunk.begin(), std::divides());
  return grid_.offset_of(chunk);
}

Box Chunking::box_of(int64_t index) const {
  Box box{grid_.coordinates_of(index), chunk_.sizes()};
  for (std::size_t i = 0; i < box.rank(); ++i) {
    box.start[i] *= box.count[i];
    box.count[i] = std::min(box.count[i], array_.sizes()[i] - box.start[i]);
  }
  return box;
}

void Chunking::for_each(const Selection& selection, const Layout& type,
                        const std::function<void(const ChunkPart&)>& visit) const {
  require_same_shape(array_, selection.shape());
  if (const std::vector<int64_t>* const points = selection.point_offsets()) {
    struct Group {
      std::vector<int64_t> coordinates;
      std::vector<int64_t> places;
    };
    std::map<int64_t, Group> groups;
    for (int64_t place = 0; const int64_t offset : *points) {
      const Coordinates point = array_.coordinates_of(offset);
      Group& group = groups[index_of(point)];
      group.coordinates.insert(group.coordinates.end(), point.begin(), point.end());
      group.places.push_back(place++);
    }
    for (const auto& [index, group] : groups) {
      const Selection in_array = Selection::points(array_, group.coordinates);
      const Layout in_packed =
          resized(indexed_block(1, group.places, type), 0, multiply(std::ssize(*points), type.extent()));
      visit({index, box_of(index), in_array.within(box_of(index), chunk_), in_array, in_packed});
    }
  } else if (const LevelPtr set = selection.as_set()) {
    find_chunks({set.get()}, 0, 0, *this, [&](int64_t index) {
      const Box box = box_of(index);
      const Selection in_array(array_, clip(set, array_, box, Coordinates::filled(box.rank(), 0)));
      visit({index, box, in_array.within(box, chunk_), in_array, selection.packed_layout(box, type)});
    });
  }
}

}  // namespace typeflat
