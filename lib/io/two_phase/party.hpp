#pragma once

#include "background/prefetch.hpp"
#include "client.hpp"
#include "operation/channel.hpp"

namespace typeflat::detail {

/// What the parts that one rank plays in a two-phase call have in common.
struct Party {
  Channel& channel;
  Flow flow;
  Schedule schedule;
  std::shared_ptr<const ExchangePlan> plan;
  IoReport& report;
  Failure& failure;
  Client client;
  Prefetch* prefetch = nullptr;

  [[nodiscard]] const Group& group() const { return channel.group; }
  void count_message(int64_t size) {
    ++report.messages;
    ++report.messages_between_nodes;
    report.bytes_between_nodes += size;
  }
  /// Whether other ranks of the node supply any of `sources`.
  [[nodiscard]] bool has_guests(std::span<const Source> sources) const {
    return std::ranges::any_of(sources, [&](const Source& source) {
      if (!source.is_local()) return false;
      const Supplier& supplier = plan->duties.suppliers[source.supplier];
      return supplier.members.size() > 1 || supplier.members[0].rank != group().rank();
    });
  }
};

/// Nonblocking messages that are awaited together.
class Messages {
 public:
  /// For this many, nothing is allocated later.
  void reserve(int64_t count) {
    requests_.reserve(as_size(count));
    statuses_.resize(as_size(count));
  }
  void clear() { requests_.clear(); }

  void send(const Group& group, int rank, Tag tag, const void* data, int64_t size) {
    check(MPI_Isend(data, static_cast<int>(size), MPI_BYTE, rank, tag, group.comm(), &add()), "MPI_Isend");
  }
  void receive(const Group& group, int rank, Tag tag, void* data, int64_t size) {
    check(MPI_Irecv(data, static_cast<int>(size), MPI_BYTE, rank, tag, group.comm(), &add()), "MPI_Irecv");
  }
  [[nodiscard]] bool are_done() {
    if (are_done_ == 0)
      check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &are_done_, statuses_.data()),
            "MPI_Testall");
    return are_done_ != 0;
  }

  /// Looks at one alone. Once that is done, it must not be looked at again.
  [[nodiscard]] bool is_done(std::size_t index) {
    int has_ended = 0;
    check(MPI_Test(&requests_[index], &has_ended, &statuses_[index]), "MPI_Test");
    return has_ended != 0;
  }

  [[nodiscard]] std::size_t size() const { return requests_.size(); }
  /// Of a receive that is done.
  [[nodiscard]] bool is_empty(std::size_t index) const {
    int size = 0;
    MPI_Get_count(&statuses_[index], MPI_BYTE, &size);
    return size == 0;
  }

 private:
  MPI_Request& add() {
    are_done_ = 0;
    return requests_.emplace_back();
  }

  std::vector<MPI_Request> requests_;
  std::vector<MPI_Status> statuses_;
  int are_done_ = 1;
};

}  // namespace typeflat::detail
