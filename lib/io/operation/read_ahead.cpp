#include "read_ahead.hpp"

#include "choose/thresholds.hpp"

namespace typeflat::detail {

void ReadAhead::ask(const Stretch& coming) {
  if (coming.empty()) return;
  const int64_t usual_run = std::min(divide_up(coming.size(), coming.runs()), thresholds::bytes_read_ahead);
  const int64_t reach =
      std::min({thresholds::runs_read_ahead * usual_run, thresholds::bytes_read_ahead, coming.size()});
  const int64_t done = asked_.pattern == coming.pattern ? std::max(asked_.end, coming.begin) : coming.begin;
  if (done - coming.begin > reach / 2) return;
  asked_ = {coming.pattern, coming.origin, done, coming.begin + reach};
  asked_.for_each_batch([&](std::span<const Segment> runs) {
    for (const auto [offset, length] : runs) driver_.read_ahead({offset, offset + length});
  });
}

}  // namespace typeflat::detail
