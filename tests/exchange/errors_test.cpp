#include "tuned.hpp"

namespace typeflat::test {
namespace {

bool is_last_rank() { return world_rank() == world_size() - 1; }

TEST_CASE("every rank learns which pair does not match") {
  const std::string pair = "to rank " + std::to_string(world_size() - 1) + ", which receives ";
  const std::vector<Transfer> sends{{next_rank(), MPI_INT, 1}, {next_rank(), MPI_INT, 3}};
  std::vector<Transfer> receives{{previous_rank(), MPI_INT, 1}, {previous_rank(), MPI_INT, 3}};
  if (is_last_rank()) receives[1].count = 2;
  CHECK_ERROR(Exchange(MPI_COMM_WORLD, sends, receives), Truncate,
              "sends 12 bytes " + pair + "8, in transfer 1");
  if (is_last_rank()) receives.clear();
  CHECK_ERROR(Exchange(MPI_COMM_WORLD, sends, receives), Truncate, "sends 4 bytes " + pair + "0");
  if (is_last_rank()) receives = {{0, MPI_INT}};
  if (!is_last_rank()) receives.clear();
  CHECK_ERROR(Exchange(MPI_COMM_WORLD, {}, receives), Truncate, "rank 0 sends 0 bytes " + pair + "4");
}

TEST_CASE("a bad transfer on one rank is an error on all") {
  const auto plan_with = [](const Transfer& bad) {
    std::vector<Transfer> receives{{previous_rank(), MPI_DOUBLE}};
    if (is_last_rank()) receives.push_back(bad);
    return Exchange(MPI_COMM_WORLD, {{next_rank(), MPI_DOUBLE}}, receives);
  };
  CHECK_ERROR(plan_with({99, MPI_INT}), Arg, "receives[1].rank is 99");
  CHECK_ERROR(plan_with({0, MPI_INT, -1}), Count, "receives[1]: count is negative");
  CHECK_ERROR(plan_with({0, MPI_DATATYPE_NULL}), Type, "MPI_DATATYPE_NULL");
  CHECK_ERROR(plan_with({0, MPI_INT, 1, INT64_MAX}), ValueTooLarge, "overflow");
  CHECK_ERROR(plan_with({0, MPI_DOUBLE, 1, 0, Op::BitXor}), Op, "BitXor is not defined on double");
  CHECK_ERROR(Exchange(MPI_COMM_NULL, {}, {}), Comm, "MPI_COMM_NULL");
}

TEST_CASE("a bad buffer fails its rank and those that miss data, and the plan goes on working") {
  const bool shares_memory = GENERATE(true, false);
  const int64_t run = GENERATE(1, 100);
  constexpr int count = 800000;
  const Layout type = vector(count / run / 2, run, 2 * run, Layout::of<int>());
  Exchange plan =
      tuned_plan({{{next_rank(), type}}, {{previous_rank(), type}}}, {.shares_memory = shares_memory});
  const Ints source(count, world_rank());
  Ints destination(count, -1);
  if (world_rank() == 0) {
    CHECK_ERROR(plan.run(source.data(), nullptr), Buffer, "destination is null");
  } else if (world_rank() == 1) {
    CHECK_ERROR(plan.run(source.data(), destination.data()), Other, "data from rank 0 is missing");
    CHECK(std::ranges::count(destination, -1) == count);
  } else {
    plan.run(source.data(), destination.data());
  }
  plan.run(source.data(), destination.data());
  CHECK(std::ranges::count(destination, previous_rank()) == count / 2);
}

TEST_CASE("a plan that is destroyed in flight leaves no peer waiting", "[2]") {
  constexpr int count = 1 << 20;
  const Ints source(count);
  Ints destination(count);
  std::optional<Exchange> plan(std::in_place, MPI_COMM_WORLD,
                               std::vector<Transfer>{{next_rank(), MPI_INT, count}},
                               std::vector<Transfer>{{previous_rank(), MPI_INT, count}});
  if (world_rank() == 0) plan->start(source.data(), destination.data());
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 1) CHECK_ERROR(plan->run(source.data(), destination.data()), Other, "in flight");
  plan.reset();
}

TEST_CASE("a plan runs once at a time, and moves with its run") {
  const int sent = world_rank();
  int received = -1;
  Exchange plan(MPI_COMM_WORLD, {{next_rank(), MPI_INT}}, {{previous_rank(), MPI_INT}});
  plan.wait();
  CHECK(plan.test());
  plan.start(&sent, &received);
  CHECK_ERROR(plan.start(&sent, &received), Other, "already in flight");
  Exchange moved = std::move(plan);
  CHECK_ERROR(plan.wait(), Arg, "moved from");  // NOLINT(bugprone-use-after-move)
  moved.wait();
  CHECK(received == previous_rank());
}

TEST_CASE("bad geometry on one rank is an error on all") {
  const Shape shape{4 * int64_t{world_size()}, 6};
  const Decomposition part = decompose(MPI_COMM_WORLD, shape, {1, 1}, {0, 1});
  const auto to = [&](const Holding& bad) {
    return redistribution(MPI_COMM_WORLD, part, is_last_rank() ? bad : part, MPI_INT);
  };
  CHECK_ERROR(to({part, {0, 0}}), Arg, "the axes of `to` leave out dimension 1");
  CHECK_ERROR(to({part, {0}}), Arg, "axes has 1 dimension, not 2");
  CHECK_ERROR(to({part.owned(), {}, {0, -1}}), Count, "negative in dimension 1");
  CHECK_ERROR(to(Selection::all({4, 7})), Arg, "the shapes differ");
  CHECK_ERROR(to(Selection::points(shape, Numbers{1, 2, 0, 0, 1, 2})), Arg,
              "points 0 and 2 of `to` are the same");
  CHECK_ERROR(to({Selection::all(shape) - Selection::box(shape, {{0, 0}, {1, 1}}), {1, 0}}), Arg,
              "form no array");
  CHECK_ERROR(halo_exchange(MPI_COMM_WORLD, decompose(MPI_COMM_WORLD, shape, {5, 0}, {0, 1}), MPI_INT), Arg,
              "thinnest rank");
  CHECK_ERROR(halo_exchange(MPI_COMM_WORLD, part, MPI_INT, Coordinates{1, 1, 1}), Arg, "periods has 3");
  CHECK_ERROR(halo_exchange(MPI_COMM_WORLD, {shape, {world_size() + 1, 1}, world_rank(), {1, 1}}, MPI_INT),
              Arg, "and the communicator only");
  if (world_size() == 1) return;
  CHECK_ERROR(halo_exchange(MPI_COMM_WORLD, {shape, {world_size(), 1}, 0, {1, 1}}, MPI_INT), Arg,
              "that of rank 0");
  CHECK_ERROR(redistribution(MPI_COMM_WORLD, Selection::all({3, 1 + world_rank()}), {}, MPI_INT), NotSame,
              "sizes or order differ");
}

}  // namespace
}  // namespace typeflat::test
