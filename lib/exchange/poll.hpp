#pragma once

#include "group.hpp"

namespace typeflat::detail {

/// A reduction of a tally that waits for nobody. The host advances it in any of its calls. It and its group
/// must stay where they are until it is over.
template <class Tally>
class Poll {
 public:
  Poll() = default;
  Poll(const Poll&) = delete;
  Poll& operator=(const Poll&) = delete;
  ~Poll() = default;

  void start(const Group& group, const Tally& tally) {
    paper_ = Group::paper_of<Tally>({{}, tally});
    if (group.size() == 1) return;
    check(MPI_Iallreduce(MPI_IN_PLACE, paper_.data(), 1, group.paper_type_.get(),
                         Group::operation_for<Tally>(), group.comm(), &request_),
          "MPI_Iallreduce");
  }
  [[nodiscard]] bool is_over() {
    int is_over = 0;
    check(MPI_Test(&request_, &is_over, MPI_STATUS_IGNORE), "MPI_Test");
    return is_over != 0;
  }
  /// Once it is over.
  [[nodiscard]] Tally result() const { return Group::read<Tally>(paper_.data()).tally; }

 private:
  Group::Paper paper_{};
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace typeflat::detail
