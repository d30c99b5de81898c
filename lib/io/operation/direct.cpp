#include "direct.hpp"

#include "normalise.hpp"
#include "stopwatch.hpp"
#include "window_reader.hpp"

namespace typeflat::detail {
namespace {

class Direct {
 public:
  Direct(Channel& channel, Flow flow, const Manners& manners, IoReport& report)
      : flow_(flow),
        settings_(channel.settings),
        report_(report),
        reader_(channel, report),
        writer_(channel, manners, report) {}

  int64_t move(const Stretch& request, Memory& memory) {
    request_end_ = request.end;
    const int64_t moved = move_any(request, memory);
    writer_.finish();
    return moved;
  }

 private:
  int64_t move_any(const Stretch& request, Memory& memory) {
    if (std::byte* const run = memory.in_place()) return move_packed({request, run});
    const TypedBuffer* const typed = memory.typed();
    const bool has_long_columns =
        typed != nullptr && typed->is_transposed() && typed->columns().unit_size > 2 * column_height();
    if (has_long_columns && request.size() == typed->size()) return move_transposed(request, *typed);
    return move_staged(
        request, memory,
        typed != nullptr ? typed->piece(settings_.window, settings_.most_staged) : settings_.window);
  }

  /// Takes all that is left of a long run, or else what lies in one window.
  Share take_window(Share& rest) const {
    const Stretch& stretch = rest.stretch;
    const Range hull = stretch.hull();
    if (hull.size() == stretch.size() || hull.size() <= settings_.window) return rest.take_below(hull.upper);
    Segment first;
    int64_t position = stretch.begin;
    next_segments(*stretch.pattern->node(), stretch.origin, position, {&first, 1});
    const int64_t to_boundary = settings_.window - (hull.lower % settings_.window);
    return rest.take_below(hull.lower + std::min(std::max(first.length, to_boundary), hull.size()));
  }

  int64_t move_packed(Share rest) {
    const int64_t first = rest.stretch.begin;
    while (!rest.stretch.empty()) {
      Share share = take_window(rest);
      if (flow_ == Write) {
        writer_.write({&share, 1});
        continue;
      }
      reader_.read({&share, 1}, request_end_);
      if (share.stretch.end < rest.stretch.begin) return share.stretch.end - first;
    }
    return rest.stretch.end - first;
  }

  int64_t move_staged(Stretch rest, Memory& memory, int64_t piece_size) {
    const int64_t first = rest.begin;
    std::byte* const staging = staging_.make_room(std::min(piece_size, rest.size()));
    const auto copy = [&](Flow when, int64_t begin, int64_t end) {
      const Stopwatch watch(report_.copy_seconds);
      if (flow_ == when && begin < end) memory.copy(flow_, staging, begin - first, end - first);
    };
    while (!rest.empty()) {
      Stretch piece = rest;
      if (rest.size() > piece_size) {
        // Ending where a window does keeps the file calls aligned.
        piece.end = rest.begin + piece_size;
        const Stretch aligned = piece.below(piece.upper() - (piece.upper() % settings_.window));
        if (!aligned.empty()) piece = aligned;
      }
      copy(Write, piece.begin, piece.end);
      rest.begin += move_packed({piece, staging});
      copy(Read, piece.begin, rest.begin);
      if (rest.begin < piece.end) break;
    }
    return rest.begin - first;
  }

  [[nodiscard]] int64_t column_height() const {
    return divide_up(settings_.most_staged, thresholds::most_columns_staged);
  }

  /// Long columns that share cache lines, such as the variables of a mesh: one pass over memory takes a few
  /// rows of many columns at a time, instead of one pass a column.
  int64_t move_transposed(const Stretch& request, const TypedBuffer& memory) {
    const ColumnsStep& root = memory.columns();
    const int64_t columns = memory.size() / root.unit_size;
    const int64_t height = column_height();
    int64_t moved = 0;
    for (int64_t first = 0, count = 0; first < columns; first += count) {
      count = std::min({columns - first, thresholds::most_columns_staged, root.block});
      std::byte* const staging = staging_.make_room(count * height);
      for (int64_t top = 0; top < root.unit_size; top += height) {
        const Placed rows = slice({first * root.stride, root.body}, top,
                                  std::min(top + height, root.unit_size), Typing::Bytes);
        const auto plan = plan_windowed(make_repeat(count, root.stride, rows.node));
        const auto copy = [&](Flow when, int64_t size) {
          const Stopwatch watch(report_.copy_seconds);
          if (flow_ == when)
            plan->run(copy_direction(flow_), memory.memory() + rows.offset, staging, 0, size);
        };
        copy(Write, count * rows.size());
        int64_t done = 0;
        for (int64_t column = 0; column < count && done == column * rows.size(); ++column) {
          const int64_t begin = request.begin + ((first + column) * root.unit_size) + top;
          done +=
              move_packed({{request.pattern, request.origin, begin, begin + rows.size()}, staging + done});
        }
        copy(Read, done);
        moved += done;
      }
    }
    return moved;
  }

  Flow flow_;
  const Settings& settings_;
  IoReport& report_;
  WindowReader reader_;
  WindowWriter writer_;
  SpareBuffer staging_;
  int64_t request_end_ = 0;
};

}  // namespace

int64_t move_directly(Channel& channel, Flow flow, SortedRequest& request, Manners manners,
                      IoReport& report) {
  const Stretch& file = request.file();
  const Range hull = file.hull();
  manners.has_gaps = hull.size() != file.size();
  manners.locked_at_once = hull;
  std::byte* const run = request.memory().in_place();
  if (flow == Read && run != nullptr && !manners.has_gaps)
    return channel.storage.read(hull.lower, run, hull.size(), report);
  if (flow == Write && !manners.has_gaps) channel.storage.driver().reserve(hull);
  if (run != nullptr && !manners.has_gaps) {
    Locks::Hold hold = channel.locks.for_whole(hull, manners.announce);
    channel.storage.write(hull.lower, run, hull.size(), report);
    hold.release();
    return hull.size();
  }
  return Direct(channel, flow, manners, report).move(file, request.memory());
}

}  // namespace typeflat::detail
