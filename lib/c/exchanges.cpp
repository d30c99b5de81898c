#include "boundary.hpp"
#include "plan/halo.hpp"
#include "plan/redistribution.hpp"
#include "typeflat/grid.hpp"

using namespace typeflat;
using namespace typeflat::c;

struct TypeflatExchange {
  Exchange plan;
};

namespace {

/// Sets `*out` to a new handle on what `make(failure)` returns. That is collective, so that a bad argument on
/// one rank, which goes into `failure`, is an error on all.
template <class Make>
int give_exchange(typeflat_exchange* out, Make make) noexcept {
  return guarded([&] {
    Failure failure;
    failure.attempt([&] { required("exchange", out) = nullptr; });
    Exchange plan = make(failure);
    *out = new TypeflatExchange{std::move(plan)};
  });
}

/// The same from the transfers that `list(group)` returns.
template <class List>
int give_listed_exchange(MPI_Comm comm, typeflat_exchange* out, List list) noexcept {
  return give_exchange(out, [&](Failure& failure) {
    const auto group = exchanging::group_for_exchange(comm);
    exchanging::Transfers transfers;
    failure.attempt([&] { transfers = list(*group); });
    return exchanging::connect(group, failure, transfers);
  });
}

std::vector<Transfer> listed_transfers(const std::string& side, int64_t size, const int* ranks,
                                       const int64_t* counts, const int64_t* offsets,
                                       const MPI_Datatype* types, Op op) {
  array_of((side + "_ranks").c_str(), ranks, size);
  array_of((side + "_types").c_str(), types, size);
  std::vector<Transfer> transfers;
  transfers.reserve(as_size(size));
  for (int64_t i = 0; i < size; ++i)
    transfers.push_back(
        {ranks[i], types[i], counts != nullptr ? counts[i] : 1, offsets != nullptr ? offsets[i] : 0, op});
  return transfers;
}

Exchange& plan_of(typeflat_exchange exchange) { return required("exchange", exchange).plan; }

}  // namespace

int typeflat_exchange_create(MPI_Comm comm, int64_t sends, const int* send_ranks, const int64_t* send_counts,
                             const int64_t* send_offsets, const MPI_Datatype* send_types, int64_t receives,
                             const int* receive_ranks, const int64_t* receive_counts,
                             const int64_t* receive_offsets, const MPI_Datatype* receive_types, MPI_Op op,
                             typeflat_exchange* exchange) {
  return give_listed_exchange(comm, exchange, [&](const Group&) {
    return exchanging::Transfers{
        listed_transfers("send", sends, send_ranks, send_counts, send_offsets, send_types, Op::Replace),
        listed_transfers("receive", receives, receive_ranks, receive_counts, receive_offsets, receive_types,
                         op_of(op))};
  });
}

int typeflat_exchange_create_halo(MPI_Comm comm, int ndims, const int64_t* sizes, const int64_t* grid,
                                  const int64_t* ghosts, const int64_t* periods, int order,
                                  MPI_Datatype element, typeflat_exchange* exchange) {
  return give_listed_exchange(comm, exchange, [&](const Group& group) {
    const Shape shape(given("sizes", sizes, ndims), order_of(order));
    const Decomposition part = decompose(comm, shape, given("ghosts", ghosts, ndims), optional(grid, ndims));
    const Coordinates wraps =
        periods != nullptr ? given("periods", periods, ndims) : Coordinates::filled(shape.rank(), 0);
    return exchanging::halo_transfers(group, part, flatten(element), wraps);
  });
}

int typeflat_exchange_create_redistribution(MPI_Comm comm, int ndims, const int64_t* sizes,
                                            const int64_t* from_starts, const int64_t* from_counts,
                                            const int64_t* from_ghosts, const int64_t* from_axes,
                                            const int64_t* to_starts, const int64_t* to_counts,
                                            const int64_t* to_ghosts, const int64_t* to_axes, int order,
                                            MPI_Datatype element, typeflat_exchange* exchange) {
  return give_exchange(exchange, [&](Failure& failure) {
    Holding from;
    Holding to;
    failure.attempt([&] {
      const Shape shape(given("sizes", sizes, ndims), order_of(order));
      const Box held{given("from_starts", from_starts, ndims), given("from_counts", from_counts, ndims)};
      const Box wanted{given("to_starts", to_starts, ndims), given("to_counts", to_counts, ndims)};
      from = {Selection::box(shape, held), optional(from_axes, ndims), optional(from_ghosts, ndims)};
      to = {Selection::box(shape, wanted), optional(to_axes, ndims), optional(to_ghosts, ndims)};
    });
    return exchanging::connect_holdings(comm, failure, from, to, element);
  });
}

int typeflat_exchange_run(typeflat_exchange exchange, const void* source, void* destination) {
  return guarded([&] { plan_of(exchange).run(source, destination); });
}

int typeflat_exchange_start(typeflat_exchange exchange, const void* source, void* destination) {
  return guarded([&] { plan_of(exchange).start(source, destination); });
}

int typeflat_exchange_test(typeflat_exchange exchange, int* is_done) {
  return guarded([&] {
    required("is_done", is_done) = 1;  // A run that ends in an error is over too.
    *is_done = plan_of(exchange).test() ? 1 : 0;
  });
}

int typeflat_exchange_wait(typeflat_exchange exchange) {
  return guarded([&] { plan_of(exchange).wait(); });
}

int typeflat_exchange_free(typeflat_exchange* exchange) {
  return guarded([&] { delete std::exchange(required("exchange", exchange), nullptr); });
}
