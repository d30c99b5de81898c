#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "failure.hpp"
#include "host.hpp"
#include "tally.hpp"

namespace typeflat::detail {

/// The ranks of a communicator, on one of their own.
class Group {
 public:
  explicit Group(MPI_Comm comm);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// One reduction. Throws the same Error on every rank if any has failed, and otherwise merges `tally`.
  template <class Tally>
  Tally agree(const Failure& failure, const Tally& tally) const {
    if (size_ == 1) {
      failure.rethrow();
      return tally;
    }
    Paper paper = paper_of<Tally>({Lowest{failure.error() ? rank_ : size_}, tally});
    reduce(paper, operation_for<Tally>());
    const Ballot<Tally> ballot = read<Tally>(paper.data());
    if (ballot.culprit.value != size_) throw_from(static_cast<int>(ballot.culprit.value), failure);
    return ballot.tally;
  }
  /// The same with nothing to merge, which is quicker.
  void agree(const Failure& failure) const;

  /// Runs `action` on every rank, then agrees on its success.
  template <class Action>
  void together(Action action) const {
    Failure failure;
    failure.attempt(action);
    agree(failure);
  }

  /// Collective: throws the failure of rank `culprit` on every rank.
  [[noreturn]] void throw_from(int culprit, const Failure& failure) const;

  /// The `own` values of all ranks.
  template <class Value>
  [[nodiscard]] std::vector<Value> gather(const Value& own) const {
    std::vector<Value> all(as_size(size_), own);
    if (size_ == 1) return all;
    check(MPI_Allgather(&own, sizeof(own), MPI_BYTE, all.data(), sizeof(own), MPI_BYTE, comm_),
          "MPI_Allgather");
    return all;
  }

 private:
  template <class Tally>
  friend class Poll;

  /// Every tally travels in this much, so that one datatype serves all.
  using Paper = std::array<std::byte, 128>;

  template <class Tally>
  struct Ballot {
    Lowest culprit;
    Tally tally;
    auto fields() { return std::tie(culprit, tally); }
  };

  template <class Tally>
  static Ballot<Tally> read(const void* paper) {
    Ballot<Tally> ballot;
    std::memcpy(static_cast<void*>(&ballot), paper, sizeof(ballot));
    return ballot;
  }

  template <class Tally>
  static Paper paper_of(const Ballot<Tally>& ballot) {
    static_assert(std::is_trivially_copyable_v<Tally> && sizeof(ballot) <= sizeof(Paper));
    Paper paper{};
    std::memcpy(paper.data(), &ballot, sizeof(ballot));
    return paper;
  }

  template <class Tally>
  static MPI_Op operation_for() {
    static MPI_Op operation = make_operation(merge_ballots<Tally>);
    return operation;
  }

  template <class Tally>
  static void merge_ballots(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
    if (*count == 0) return;
    Ballot<Tally> merged = read<Tally>(earlier);
    merge_into(merged, read<Tally>(later));
    std::memcpy(later, &merged, sizeof(merged));
  }

  static MPI_Op make_operation(MPI_User_function* merge);
  void reduce(Paper& paper, MPI_Op operation) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  Datatype paper_type_;
};

}  // namespace typeflat::detail
