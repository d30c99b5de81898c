#include "group.hpp"

#include <algorithm>
#include <ranges>

namespace typeflat::detail {
namespace {

void combine_tallies(void* in, void* in_out, int* count, MPI_Datatype* /*type*/) {
  for (const auto [from, to] = std::pair(static_cast<const Tally*>(in), static_cast<Tally*>(in_out));
       const int i : std::views::iota(0, *count)) {
    for (std::size_t slot = 0; slot < Tally::slots; ++slot)
      to[i].highest[slot] = std::max(to[i].highest[slot], from[i].highest[slot]);
    for (std::size_t sum = 0; sum < Tally::sums; ++sum) to[i].total[sum] += from[i].total[sum];
  }
}

}  // namespace

Group::Group(MPI_Comm comm) {
  require_mpi();
  if (comm == MPI_COMM_NULL) fail(ErrorClass::Comm, "the communicator is MPI_COMM_NULL");
  int is_inter = 0;
  check(MPI_Comm_test_inter(comm, &is_inter), "MPI_Comm_test_inter");
  if (is_inter != 0) fail(ErrorClass::Comm, "a file cannot be opened on an intercommunicator");
  check(MPI_Comm_dup(comm, &comm_), "MPI_Comm_dup");
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check(MPI_Type_contiguous(sizeof(Tally) / sizeof(int64_t), MPI_INT64_T, &type), "MPI_Type_contiguous");
  check(MPI_Type_commit(&type), "MPI_Type_commit");
  tally_type_ = Datatype(type);
  check(MPI_Op_create(combine_tallies, 1, &tally_op_), "MPI_Op_create");
}

Group::~Group() {
  if (is_finalized()) return;
  MPI_Op_free(&tally_op_);
  MPI_Comm_free(&comm_);
}

Tally Group::agree(const Failure& failure, Tally tally) const {
  if (size_ == 1) {
    failure.rethrow();
    return tally;
  }
  tally.highest.back() = failure.error() ? -rank_ : INT64_MIN;
  check(MPI_Allreduce(MPI_IN_PLACE, &tally, 1, tally_type_.get(), tally_op_, comm_), "MPI_Allreduce");
  if (tally.highest.back() == INT64_MIN) return tally;
  throw_from(static_cast<int>(-tally.highest.back()), failure);
}

void Group::agree(const Failure& failure) const {
  if (size_ == 1) return failure.rethrow();
  const int own = failure.error() ? rank_ : size_;
  int culprit = own;
  check(MPI_Allreduce(&own, &culprit, 1, MPI_INT, MPI_MIN, comm_), "MPI_Allreduce");
  if (culprit != size_) throw_from(culprit, failure);
}

void Group::throw_from(int culprit, const Failure& failure) const {
  struct {
    ErrorClass error_class = ErrorClass::Other;
    std::array<char, 2047> text{};
  } news;
  if (const auto& error = failure.error(); error && rank_ == culprit) {
    news.error_class = error->error_class();
    std::string_view(error->what()).copy(news.text.data(), news.text.size() - 1);
  }
  check(MPI_Bcast(&news, sizeof(news), MPI_BYTE, culprit, comm_), "MPI_Bcast");
  fail(news.error_class, "on rank ", culprit, ": ", news.text.data());
}

unsigned Group::agree(const Failure& failure, std::span<const Shared> values) const {
  Tally tally;
  for (std::size_t i = 0; i < values.size(); ++i) {
    tally.highest.at(2 * i) = values[i].value;
    tally.highest.at((2 * i) + 1) = ~values[i].value;
  }
  tally = agree(failure, tally);
  unsigned differing = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int64_t lowest = ~tally.highest[(2 * i) + 1];
    differing |= lowest != tally.highest[2 * i] ? 1U << i : 0;
    if (values[i].is_required && lowest != tally.highest[2 * i]) {
      fail(ErrorClass::NotSame, values[i].name, " differs between ranks: ", lowest, " and ",
           tally.highest[2 * i]);
    }
  }
  return differing;
}

std::vector<int> Group::places_on_node() const {
  if (size_ == 1) return {0};
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), "MPI_Comm_split_type");
  int place = 0;
  MPI_Comm_rank(node, &place);
  MPI_Comm_free(&node);
  return gather(place);
}

}  // namespace typeflat::detail
