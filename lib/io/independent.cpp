#include "independent.hpp"

#include "normalise.hpp"
#include "stopwatch.hpp"

namespace typeflat::detail {
namespace {

constexpr int64_t most_staged = int64_t{4} << 20;

}  // namespace

int64_t Independent::move_packed(Direction direction, Stretch stretch, std::byte* packed, Gaps gaps) {
  const int64_t first = stretch.begin;
  const int64_t window = settings_.window;
  while (!stretch.empty()) {
    const int64_t lower = stretch.lower();
    const bool is_one_run = stretch.upper() - lower == stretch.size();
    Share share{
        is_one_run ? stretch : stretch.below(lower + std::min(window - (lower % window), INT64_MAX - lower)),
        packed + (stretch.begin - first)};
    const int64_t wanted = share.stretch.end;
    if (direction == Pack) {
      windows_.write({&share, 1}, gaps);
    } else {
      windows_.read({&share, 1});
    }
    stretch.begin = share.stretch.end;
    if (stretch.begin < wanted) break;
  }
  return stretch.begin - first;
}

int64_t Independent::move_staged(Direction direction, Stretch rest, const TypedBuffer& memory, Gaps gaps) {
  const int64_t piece_size = memory.piece(settings_.window, most_staged);
  const int64_t first = rest.begin;
  std::byte* const staging = staging_.make_room(std::min(piece_size, rest.size()));
  const auto copy = [&](Direction when, int64_t begin, int64_t end) {
    const Stopwatch watch(report_.copy_seconds);
    if (direction == when) memory.run(direction, staging, begin - first, end - first);
  };
  while (!rest.empty()) {
    Stretch piece = rest;
    if (rest.size() > piece_size) {
      // Ending where a window does keeps the file calls aligned.
      piece.end = rest.begin + piece_size;
      const Stretch aligned = piece.below(piece.upper() - (piece.upper() % settings_.window));
      if (!aligned.empty()) piece = aligned;
    }
    copy(Pack, piece.begin, piece.end);
    rest.begin += move_packed(direction, piece, staging, gaps);
    copy(Unpack, piece.begin, rest.begin);
    if (rest.begin < piece.end) break;
  }
  return rest.begin - first;
}

/// Long columns that share cache lines, such as the variables of a mesh: one pass over memory takes a few
/// rows of many columns at a time, instead of one pass a column.
int64_t Independent::move_transposed(Direction direction, const Stretch& request, const TypedBuffer& memory,
                                     Gaps gaps) {
  constexpr int64_t most_columns = 32;
  const Step& root = memory.root();
  const int64_t columns = memory.size() / root.unit_size;
  int64_t moved = 0;
  for (int64_t first = 0, count = 0; first < columns; first += count) {
    count = std::min({columns - first, most_columns, root.block});
    const int64_t height = most_staged / most_columns;
    std::byte* const staging = staging_.make_room(count * height);
    for (int64_t top = 0; top < root.unit_size; top += height) {
      const Placed rows =
          slice({first * root.stride, root.body}, top, std::min(top + height, root.unit_size), Typing::Bytes);
      const auto plan = plan_windowed(make_repeat(count, root.stride, rows.node));
      const auto copy = [&](Direction when, int64_t size) {
        const Stopwatch watch(report_.copy_seconds);
        if (direction == when) plan->run(direction, memory.memory() + rows.offset, staging, 0, size);
      };
      copy(Pack, count * rows.size());
      int64_t done = 0;
      for (int64_t column = 0; column < count && done == column * rows.size(); ++column) {
        const int64_t begin = request.begin + ((first + column) * root.unit_size) + top;
        done += move_packed(direction, {request.pattern, request.origin, begin, begin + rows.size()},
                            staging + done, gaps);
      }
      copy(Unpack, done);
      moved += done;
    }
  }
  return moved;
}

int64_t Independent::run(Direction direction, const Stretch& request, const TypedBuffer& memory, Gaps gaps) {
  if (request.empty()) return 0;
  if (memory.is_contiguous()) return move_packed(direction, request, memory.memory(), gaps);
  const bool has_long_columns = memory.is_transposed() && memory.root().unit_size > most_staged / 16;
  if (has_long_columns && request.size() == memory.size())
    return move_transposed(direction, request, memory, gaps);
  return move_staged(direction, request, memory, gaps);
}

}  // namespace typeflat::detail
