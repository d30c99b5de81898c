#include "group.hpp"

namespace typeflat::detail {

Group::Group(MPI_Comm comm) {
  require_mpi();
  require_communicator(comm);
  int is_inter = 0;
  check(MPI_Comm_test_inter(comm, &is_inter), "MPI_Comm_test_inter");
  if (is_inter != 0) fail(ErrorClass::Comm, "a file cannot be opened on an intercommunicator");
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &size_);
  if (size_ == 1) {
    // One rank sends nothing, and hosts have few communicators to give.
    comm_ = private_self();
    return;
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check(MPI_Type_contiguous(sizeof(Paper), MPI_BYTE, &type), "MPI_Type_contiguous");
  check(MPI_Type_commit(&type), "MPI_Type_commit");
  paper_type_ = Datatype(type);
  check(MPI_Comm_dup(comm, &comm_), "MPI_Comm_dup");
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
}

Group::~Group() {
  if (size_ > 1 && !is_finalized()) MPI_Comm_free(&comm_);
}

MPI_Op Group::make_operation(MPI_User_function* merge) {
  MPI_Op operation = MPI_OP_NULL;
  check(MPI_Op_create(merge, /*commute=*/0, &operation), "MPI_Op_create");
  return operation;
}

void Group::reduce(Paper& paper, MPI_Op operation) const {
  check(MPI_Allreduce(MPI_IN_PLACE, paper.data(), 1, paper_type_.get(), operation, comm_), "MPI_Allreduce");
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

}  // namespace typeflat::detail
