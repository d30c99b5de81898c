#include "window.hpp"

#include <cstring>

#include "segments.hpp"
#include "stopwatch.hpp"

namespace typeflat::detail {
namespace {

/// Calls `visit(file offset, packed, length)` for each run of a share.
template <class Visit>
void for_each_file_run(const Share& share, Visit visit) {
  const Stretch& stretch = share.stretch;
  std::byte* packed = share.packed;
  for_each_batch({stretch.origin, stretch.pattern->node()}, stretch.begin, stretch.end,
                 [&](std::span<const Segment> runs) {
                   for (const auto [offset, length] : runs)
                     visit(offset, std::exchange(packed, packed + length), length);
                 });
}

std::byte* find(std::byte* first, std::byte* last, int value) {
  void* const found = std::memchr(first, value, as_size(last - first));
  return found != nullptr ? static_cast<std::byte*>(found) : last;
}

}  // namespace

Windows::Hull::Hull(std::span<const Share> shares) {
  for (const Share& share : shares) {
    lower = std::min(lower, share.stretch.lower());
    upper = std::max(upper, share.stretch.upper());
    bytes += share.stretch.size();
    runs += share.stretch.runs();
  }
}

void Windows::scatter(std::span<const Share> shares, const Hull& hull, std::byte* window) {
  const Stopwatch watch(report_.copy_seconds);
  for (const Share& share : shares) share.stretch.copy(Unpack, window, hull.lower, share.packed);
}

void Windows::mark(std::span<const Share> shares, const Hull& hull) {
  const Stopwatch watch(report_.copy_seconds);
  std::byte* const marks = marks_.make_room(hull.span());
  std::memset(marks, 0, as_size(hull.span()));
  std::array<std::byte, 16384> ones;
  ones.fill(std::byte{1});
  for (const Share& share : shares) {
    for (Stretch part = share.stretch; part.begin < share.stretch.end; part.begin = part.end) {
      part.end = std::min(part.begin + std::ssize(ones), share.stretch.end);
      part.copy(Unpack, marks, hull.lower, ones.data());
    }
  }
}

int64_t Windows::count_gaps(const Hull& hull, int64_t most) {
  std::byte* const last = marks_.data() + hull.span();
  int64_t gaps = 0;
  for (std::byte* gap = find(marks_.data(), last, 0); gap != last && gaps <= most; ++gaps)
    gap = find(find(gap, last, 1), last, 0);
  return gaps;
}

void Windows::write_marked(const Hull& hull) {
  std::byte* const last = marks_.data() + hull.span();
  for (std::byte* run = marks_.data(); run != last;) {
    std::byte* const gap = find(run, last, 0);
    storage_.write(hull.lower + (run - marks_.data()), window_.data() + (run - marks_.data()), gap - run,
                   report_);
    run = find(gap, last, 1);
  }
}

int64_t Windows::write(std::span<const Share> shares, Gaps gaps) {
  const Hull hull(shares);
  const bool is_alone = shares.size() == 1;
  if (is_alone && hull.bytes == hull.span()) {
    storage_.write(hull.lower, shares[0].packed, hull.bytes, report_);
    return hull.span();
  }
  if (gaps == Gaps::None) {
    scatter(shares, hull, window_.make_room(hull.span()));
    storage_.write(hull.lower, window_.data(), hull.span(), report_);
    return hull.span();
  }
  const auto write_between_gaps = [&] {
    scatter(shares, hull, window_.make_room(hull.span()));
    write_marked(hull);
  };
  // Shares may overlap, so enough bytes do not prove that there is no gap. Uneven ends leave a few.
  const bool is_marked = !is_alone && hull.bytes >= hull.span() - (hull.span() / 8);
  if (is_marked) {
    mark(shares, hull);
    const int64_t few = 1 + (hull.span() / (2 * settings_.call_cost));
    if (const int64_t found = count_gaps(hull, few); found <= few) {
      write_between_gaps();
      return found == 0 ? hull.span() : 0;
    }
  }

  constexpr int64_t least_runs = 8;  // Fewer are written sooner than a window is mapped or read.
  const bool has_many_runs = hull.runs >= least_runs && hull.runs * settings_.call_cost > hull.span();
  if (has_many_runs && settings_.may_map &&
      storage_.write_mapped(
          hull.lower, hull.span(), [&](std::byte* window) { scatter(shares, hull, window); }, report_)) {
    return 0;
  }
  if (has_many_runs && gaps == Gaps::Rewritable) {
    std::byte* const window = window_.make_room(hull.span());
    std::fill(window + storage_.read(hull.lower, window, hull.span(), report_), window + hull.span(),
              std::byte{});
    scatter(shares, hull, window);
    storage_.write(hull.lower, window, hull.span(), report_);
  } else if (is_alone || hull.runs * settings_.call_cost < hull.span()) {
    for (const Share& share : shares) {
      for_each_file_run(share, [&](int64_t offset, const std::byte* data, int64_t length) {
        storage_.write(offset, data, length, report_);
      });
    }
  } else {
    if (!is_marked) mark(shares, hull);
    write_between_gaps();
  }
  return 0;
}

void Windows::read(std::span<Share> shares) {
  const Hull hull(shares);
  const bool is_one_run = shares.size() == 1 && hull.bytes == hull.span();
  if (is_one_run || hull.runs * settings_.call_cost < hull.span()) {
    for (Share& share : shares) {
      int64_t got = 0;
      bool has_ended = false;
      for_each_file_run(share, [&](int64_t offset, std::byte* data, int64_t length) {
        const int64_t more = has_ended ? 0 : storage_.read(offset, data, length, report_);
        has_ended = more < length;
        got += more;
      });
      share.stretch.end = share.stretch.begin + got;
    }
    return;
  }
  const int64_t got = storage_.read(hull.lower, window_.make_room(hull.span()), hull.span(), report_);
  const Stopwatch watch(report_.copy_seconds);
  for (Share& share : shares) {
    if (got < hull.span()) share.stretch = share.stretch.below(hull.lower + got);
    share.stretch.copy(Pack, window_.data(), hull.lower, share.packed);
  }
}

}  // namespace typeflat::detail
