#include "typeflat/decomposition.hpp"

#include "dimensions.hpp"
#include "level.hpp"

namespace typeflat {
namespace {

using namespace detail;

int64_t first_of(int64_t size, int64_t places, int64_t place, int64_t cycle) {
  if (cycle == 0) return (size / places * place) + std::min(place, size % places);
  return place > size / cycle ? size : place * cycle;
}

int64_t thinnest_of(int64_t size, int64_t places, int64_t cycle) {
  if (cycle == 0 || places == 1) return size / places;
  return divide_up(size, cycle) > places ? -1 : size - first_of(size, places, places - 1, cycle);
}

/// Adds the indices that place `place` of `places` gets out of `size`, and returns their number.
int64_t deal(LevelBuilder& out, int64_t size, int64_t places, int64_t place, int64_t cycle,
             const LevelPtr& below) {
  if (cycle == 0) {
    const int64_t count = (size / places) + (place < size % places ? 1 : 0);
    out.add(first_of(size, places, place, 0), count, below);
    return count;
  }
  const int64_t whole = size / cycle;
  const int64_t own = whole > place ? divide_up(whole - place, places) : 0;
  const int64_t rest = whole % places == place ? size % cycle : 0;
  if (own > 0) out.add({place * cycle, cycle, own > 1 ? places * cycle : 0, own, below});
  out.add(whole * cycle, rest, below);
  return (own * cycle) + rest;
}

}  // namespace

Decomposition::Decomposition(const Shape& global, const Coordinates& grid, int64_t rank,
                             const Coordinates& ghosts, const Coordinates& cycle)
    : grid_(grid),
      cycle_(cycle),
      first_(global.sizes()),
      thinnest_(global.sizes()),
      owned_(Selection::none(global)),
      interior_(global.box()) {
  require_rank("grid", grid, global.rank());
  if (ghosts.size() != 0) require_rank("ghosts", ghosts, global.rank());
  if (cycle.size() != 0) require_rank("cycle", cycle, global.rank());
  for (std::size_t i = 0; i < grid.size(); ++i) {
    if (grid[i] == 0) fail(ErrorClass::Arg, "the grid has no ranks in dimension ", i);
  }
  if (rank < 0 || rank >= grid_.element_count())
    fail(ErrorClass::Arg, "rank ", rank, " is outside the grid of ", grid_.element_count());
  place_ = grid_.coordinates_of(rank);
  Coordinates sizes = global.sizes();
  LevelPtr set = one_element();
  for (std::size_t level = global.rank(); level-- > 0;) {
    const std::size_t i = global.dimension_at(level);
    LevelBuilder out;
    const int64_t count = deal(out, sizes[i], grid[i], place_[i], count_in(i, "cycle", value_or(cycle, i, 0)),
                               set ? set : one_element());
    set = set ? out.finish() : nullptr;
    interior_.start[i] = count_in(i, "ghosts", value_or(ghosts, i, 0));
    interior_.count[i] = count;
    first_[i] = first_of(global.sizes()[i], grid[i], place_[i], value_or(cycle, i, 0));
    thinnest_[i] = thinnest_of(sizes[i], grid[i], value_or(cycle, i, 0));
    sizes[i] = scaled_in(i, interior_.start[i], 2, count);
  }
  owned_ = Selection(global, set);
  local_ = Shape(sizes, global.order());
}

int64_t Decomposition::owner_of(const Coordinates& global) const {
  static_cast<void>(owned_.shape().offset_of(global));
  Coordinates place = global;
  for (std::size_t i = 0; i < place.size(); ++i) {
    const int64_t places = grid_.sizes()[i];
    const int64_t least = owned_.shape().sizes()[i] / places;
    const int64_t longer = owned_.shape().sizes()[i] % places;
    if (const int64_t cycle = value_or(cycle_, i, 0); cycle != 0) {
      place[i] = global[i] / cycle % places;
    } else {
      place[i] = global[i] < longer * (least + 1) ? global[i] / (least + 1) : (global[i] - longer) / least;
    }
  }
  return grid_.offset_of(place);
}

std::optional<Coordinates> Decomposition::to_local(const Coordinates& global) const {
  if (owner_of(global) != grid_.offset_of(place_)) return std::nullopt;
  Coordinates local = global;
  for (std::size_t i = 0; i < local.size(); ++i) {
    const int64_t cycle = value_or(cycle_, i, 0);
    local[i] =
        ghosts()[i] + (cycle == 0 ? global[i] - first_[i]
                                  : (global[i] / cycle / grid_.sizes()[i] * cycle) + (global[i] % cycle));
  }
  return local;
}

Coordinates Decomposition::to_global(const Coordinates& local) const {
  static_cast<void>(local_.offset_of(local));
  Coordinates global = local;
  for (std::size_t i = 0; i < global.size(); ++i) {
    const int64_t index = local[i] - ghosts()[i];
    if (index < 0 || index >= interior_.count[i])
      fail(ErrorClass::Arg, "index ", local[i], " is a ghost cell in dimension ", i);
    const int64_t cycle = value_or(cycle_, i, 0);
    global[i] =
        first_[i] + (cycle == 0 ? index : (index / cycle * cycle * grid_.sizes()[i]) + (index % cycle));
  }
  return global;
}

void Decomposition::require_dimension(std::size_t dimension) const {
  if (dimension >= grid_.rank())
    fail(ErrorClass::Arg, "there is no dimension ", dimension, " among ", grid_.rank());
}

std::optional<int64_t> Decomposition::neighbour(std::size_t dimension, int64_t step, bool periodic) const {
  require_dimension(dimension);
  const int64_t places = grid_.sizes()[dimension];
  Coordinates place = place_;
  int64_t& index = place[dimension];
  index = periodic ? (index + (step % places) + places) % places : add(index, step);
  if (index < 0 || index >= places) return std::nullopt;
  return grid_.offset_of(place);
}

Selection Decomposition::face(std::size_t dimension, int side, bool outside) const {
  require_dimension(dimension);
  if (side != -1 && side != 1) fail(ErrorClass::Arg, "side is ", side, ", not -1 or 1");
  const int64_t width = interior_.start[dimension];
  const int64_t count = interior_.count[dimension];
  // The thinnest part decides, so that all ranks throw or none does.
  if (width > 0 && thinnest_[dimension] < 0)
    fail(ErrorClass::Arg, "dimension ", dimension, " is cyclic: a rank's blocks have no one edge or halo");
  if (width > 0 && width > thinnest_[dimension]) {
    fail(ErrorClass::Arg, "in dimension ", dimension, ", ", width, " ghost cells are more than the ",
         thinnest_[dimension], " elements of the thinnest rank");
  }
  Box box = interior_;
  for (std::size_t i = 0; i < dimension; ++i) {
    box.start[i] = 0;
    box.count[i] = local_.sizes()[i];
  }
  box.start[dimension] = (side < 0 ? width : count) + (outside ? side * width : 0);
  box.count[dimension] = width;
  return Selection::box(local_, box);
}

}  // namespace typeflat
