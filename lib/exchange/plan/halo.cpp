#include "halo.hpp"

#include "dimensions.hpp"
#include "typeflat/array_exchange.hpp"

namespace typeflat {
namespace detail::exchanging {
namespace {

/// Each multiplies the number of neighbours by 3.
constexpr int most_ghosted_dimensions = 10;

/// Some cells of the local array, and the rank that they go to or come from.
struct Border {
  Box box;
  int64_t rank;
};

/// The cells in all directions but none, in an order that is the same on every rank. Ghost cells are listed
/// under the direction in which their data travels.
std::vector<Border> borders_of(const Decomposition& part, int64_t rank, const Coordinates& periods,
                               Direction direction) {
  std::vector<Border> borders{{{part.ghosts(), part.block().count}, rank}};
  for (std::size_t i = 0; i < periods.size(); ++i) {
    const int64_t width = part.ghosts()[i];
    if (width == 0) continue;
    static_cast<void>(part.edge(i, 1));  // Throws if the blocks are too thin.
    const std::vector<Border> inner = borders;
    for (const int travel : {-1, 1}) {
      const int side = direction == Pack ? travel : -travel;
      const auto neighbour = part.neighbour(i, side, periods[i] != 0);
      if (!neighbour) continue;
      const int64_t edge = side < 0 ? width : part.block().count[i];
      for (Border border : inner) {
        border.box.start[i] = direction == Pack ? edge : edge + (side * width);
        border.box.count[i] = width;
        border.rank += *neighbour - rank;
        borders.push_back(border);
      }
    }
  }
  borders.erase(borders.begin());
  return borders;
}

}  // namespace

Transfers halo_transfers(const Group& group, const Decomposition& part, const Layout& type,
                         const Coordinates& periods) {
  require_rank("periods", periods, part.local_shape().rank());
  if (periods.size() == 0) return {};
  if (const auto own = part.neighbour(0, 0); own != group.rank())
    fail(ErrorClass::Arg, "the decomposition is that of rank ", own.value_or(-1));
  const auto ghosted = std::ranges::count_if(part.ghosts(), [](int64_t width) { return width != 0; });
  if (ghosted > most_ghosted_dimensions)
    fail(ErrorClass::Count, ghosted, " dimensions have ghosts: the limit is ", most_ghosted_dimensions);
  const auto transfers_of = [&](Direction direction) {
    std::vector<Transfer> transfers;
    for (const auto& [box, rank] : borders_of(part, group.rank(), periods, direction)) {
      if (rank >= group.size())
        fail(ErrorClass::Arg, "the grid has a rank ", rank, ", and the communicator only ", group.size());
      transfers.push_back({static_cast<int>(rank), Selection::box(part.local_shape(), box).layout(type)});
    }
    return transfers;
  };
  return {transfers_of(Pack), transfers_of(Unpack)};
}

}  // namespace detail::exchanging

Exchange halo_exchange(MPI_Comm comm, const Decomposition& part, const AnyType& type,
                       const Coordinates& periods) {
  using namespace detail::exchanging;
  const auto group = group_for_exchange(comm);
  detail::Failure failure;
  Transfers transfers;
  failure.attempt([&] { transfers = halo_transfers(*group, part, type.layout(), periods); });
  return connect(group, failure, transfers);
}

Exchange halo_exchange(MPI_Comm comm, const Decomposition& part, const AnyType& type, bool periodic) {
  return halo_exchange(comm, part, type, Coordinates::filled(part.local_shape().rank(), periodic ? 1 : 0));
}

}  // namespace typeflat
