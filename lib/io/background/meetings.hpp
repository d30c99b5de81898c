#pragma once

#include "choose/overview.hpp"
#include "poll.hpp"

namespace typeflat::detail {

/// How the ranks find out that all of them are inside a call of this file at once, although any may be held
/// up elsewhere for good. Only then can they do their nonblocking collectives in an exchange.
///
/// A meeting is three reductions. The roll call tells that every rank has asked for one. The second tells
/// that each has since arrived, and will stay or decline. The vote tells whether all have stayed. A rank that
/// declines starts its remaining reductions and leaves; the host advances them in whatever call it makes
/// next. A blocking collective call answers the roll call too, so that all ranks' reductions stay in one
/// order.
class Meetings {
 public:
  struct Roll {
    All is_passing;  ///< On its way to a blocking collective call. If all are, there is no meeting.
    Any has_passer;
    Any insists;  ///< Otherwise there is none either while any rank is passing.
    /// What a passing `write_behind` would need a reduction for.
    Any has_failed;
    Overview overview;
    Highest largest{0};
    Lowest promises_kept;
    auto fields() {
      return std::tie(is_passing, has_passer, insists, has_failed, overview, largest, promises_kept);
    }
  };
  struct Verdict {
    Roll roll{};
    /// How many of the file's nonblocking collectives are settled, if there was a meeting.
    int64_t calls = 0;
    bool is_together = false;  ///< Otherwise each rank does those alone.
  };

  explicit Meetings(std::shared_ptr<const Group> group) : group_(std::move(group)) {}

  [[nodiscard]] bool is_open() const { return stage_ != Stage::Closed; }
  /// Whether this rank must stay or decline, and whether it must stay.
  [[nodiscard]] bool has_arrived() const { return stage_ == Stage::Arrived; }
  [[nodiscard]] bool is_bound() const { return stage_ == Stage::Voted; }

  void call(const Roll& own);
  /// Waits for nobody. This rank has started `calls` nonblocking collectives.
  std::optional<Verdict> advance(int64_t calls);
  /// Only after a roll call that is sure to lead to a meeting.
  void decline(int64_t calls);
  /// For a rank that has declined and has no further calls. The others may still call a meeting about its
  /// last ones, which it declines too. Returns whether all is over.
  bool wind_up(int64_t calls);

 private:
  /// Whether the host is done with all that this rank has started.
  [[nodiscard]] bool is_quiet() { return roll_.is_over() && arrival_.is_over() && vote_.is_over(); }

  enum class Stage : std::uint8_t { Closed, Called, Arrived, Voted, Declined };
  struct Vote {
    All has_stayed;
    Alike calls;
    auto fields() { return std::tie(has_stayed, calls); }
  };

  std::shared_ptr<const Group> group_;
  Stage stage_ = Stage::Closed;
  Poll<Roll> roll_;
  Poll<All> arrival_;
  Poll<Vote> vote_;
};

}  // namespace typeflat::detail
