#include "meetings.hpp"

namespace typeflat::detail {

void Meetings::call(const Roll& own) {
  roll_.start(*group_, own);
  stage_ = Stage::Called;
}

std::optional<Meetings::Verdict> Meetings::advance(int64_t calls) {
  if (stage_ == Stage::Called && roll_.is_over()) {
    const Roll roll = roll_.result();
    if (roll.has_passer.value && !roll.insists.value) {
      stage_ = Stage::Closed;
      return Verdict{roll};
    }
    arrival_.start(*group_, {});
    stage_ = Stage::Arrived;
  }
  if (stage_ == Stage::Arrived && arrival_.is_over()) {
    vote_.start(*group_, {{true}, Alike(calls)});
    stage_ = Stage::Voted;
  }
  if ((stage_ != Stage::Voted && stage_ != Stage::Declined) || !is_quiet()) return std::nullopt;
  stage_ = Stage::Closed;
  const Vote vote = vote_.result();
  // A rank that has declined must know that no later meeting is about what it had started.
  const bool is_together = vote.has_stayed.value;
  return Verdict{roll_.result(), is_together ? vote.calls.lowest.value : vote.calls.highest.value,
                 is_together};
}

void Meetings::decline(int64_t calls) {
  if (stage_ != Stage::Called && stage_ != Stage::Arrived) return;
  if (stage_ == Stage::Called) arrival_.start(*group_, {});
  vote_.start(*group_, {{false}, Alike(calls)});
  stage_ = Stage::Declined;
}

bool Meetings::wind_up(int64_t calls) {
  const std::optional<Verdict> verdict = advance(calls);
  if (!verdict) return false;
  if (verdict->calls >= calls) return true;
  Roll own;
  own.is_passing.value = false;
  own.insists.value = true;
  call(own);
  decline(calls);
  return false;
}

}  // namespace typeflat::detail
