#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "host.hpp"

namespace typeflat::detail {

/// The first error that this rank met in a collective call, kept until all ranks can throw it together.
class Failure {
 public:
  /// Runs `action`, unless something has failed already.
  template <class Action>
  void attempt(Action action) {
    if (error_) return;
    try {
      action();
    } catch (const Error& error) {
      error_ = error;
    } catch (const std::bad_alloc&) {
      error_.emplace(ErrorClass::NoMem, "out of memory");
    } catch (const std::exception& error) {
      error_.emplace(ErrorClass::Other, error.what());
    }
  }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }
  void rethrow() const {
    if (error_) throw Error(*error_);
  }

 private:
  std::optional<Error> error_;
};

/// Figures that one reduction combines over all ranks.
struct Tally {
  static constexpr std::size_t slots = 23;
  static constexpr std::size_t sums = 3;
  std::array<int64_t, slots> highest;
  std::array<double, sums> total{};

  Tally() { highest.fill(INT64_MIN); }
};

/// An argument that all ranks must give alike.
struct Shared {
  const char* name;
  int64_t value;
  bool is_required = true;
};

/// The ranks that have a file open, on a communicator of their own.
class Group {
 public:
  explicit Group(MPI_Comm comm);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Throws on every rank if any has failed. Otherwise combines `tally`, whose last slot it keeps for itself.
  Tally agree(const Failure& failure, Tally tally) const;
  /// The same with nothing to combine, which is quicker.
  void agree(const Failure& failure) const;
  /// The same, and returns which of `values` differ between ranks, as bits. Throws if a required one does.
  unsigned agree(const Failure& failure, std::span<const Shared> values) const;

  /// Runs `action` on every rank, then agrees on its success.
  template <class Action>
  void together(Action action) const {
    Failure failure;
    failure.attempt(action);
    agree(failure);
  }

  /// The `own` values of all ranks.
  template <class Value>
  [[nodiscard]] std::vector<Value> gather(const Value& own) const {
    std::vector<Value> all(as_size(size_));
    check(MPI_Allgather(&own, sizeof(own), MPI_BYTE, all.data(), sizeof(own), MPI_BYTE, comm_),
          "MPI_Allgather");
    return all;
  }

  /// For each rank, how many lower ones share its node.
  [[nodiscard]] std::vector<int> places_on_node() const;

 private:
  [[noreturn]] void throw_from(int culprit, const Failure& failure) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  Datatype tally_type_;
  MPI_Op tally_op_ = MPI_OP_NULL;
};

}  // namespace typeflat::detail
