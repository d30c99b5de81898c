#include "prefetch.hpp"

#include "kernels/kernels.hpp"

namespace typeflat::detail {
namespace {

constexpr int64_t longest_run = 1024;  // Hardware follows longer ones by itself.
constexpr int64_t lines_ahead = 128;
constexpr int64_t lines_at_once = 24;
constexpr int64_t dense_lines_at_once = 18;

/// About how many cache lines a node touches.
int64_t lines_of(const Node& node) {
  return std::min(node.segments + (node.size / 64), (node.span() / 64) + 1);
}

void wrap(Step& step, int64_t ahead, int64_t units_at_once) {
  step.ahead = ahead;
  step.units_prefetched = std::max<int64_t>(units_at_once, 1);
  step.wrapped = std::exchange(step.kernels, prefetching_kernels());
}

/// How many units of a loop that touches every line to take at a time: whole groups, if it shuffles.
int64_t dense_batch(const Step& step) {
  const int64_t periods = step.shuffle ? step.shuffle->periods : 1;
  return periods * divide_up(64 * dense_lines_at_once, std::max<int64_t>(periods * std::abs(step.stride), 1));
}

/// A long table looks ahead in itself, and a short one in its next instances.
void wrap_table(Step& step, int64_t ahead) {
  const Node& list = *step.list;
  if (step.units < 4 * lines_ahead) {
    if (ahead != 0) wrap(step, ahead, lines_at_once);
  } else if (!list.monotonic || list.span() - step.size > 128 * step.units) {
    wrap(step, 0, lines_at_once);
  } else if (target().masks) {
    wrap(step, 0, 64 * lines_at_once * step.units / list.span());
  }
}

/// `ahead` is the distance to the same place a few iterations of an enclosing loop later, or 0.
bool visit(Step& step, int64_t ahead, int& budget) {
  if (--budget < 0) return false;
  if (step.wrapped[Pack] != nullptr) return true;
  if (step.block != 0) {
    // Hardware loses track of passes over one block after another. The other blocked kernels go their own
    // way.
    const bool is_fieldwise_loop =
        step.body && !step.fields.empty() && step.body->span() <= longest_run && step.units >= 4 * step.block;
    if (is_fieldwise_loop) wrap(step, 2 * step.block * step.stride, step.block / 8);
    return is_fieldwise_loop;
  }
  if (step.body && std::abs(step.stride) < (int64_t{1} << 40)) {
    const int64_t lines = lines_of(*step.body);
    const bool is_dense = std::abs(step.stride) < step.body->span() + 64;
    const int64_t iterations = is_dense && lines <= 2 ? divide_up(64 * lines_ahead, std::abs(step.stride) + 1)
                                                      : divide_up(lines_ahead, lines);
    if (step.units >= 4 * iterations) ahead = iterations * step.stride;
    const bool is_masked = target().masks && step.body->size <= 64;
    const bool is_plain_stream =
        is_dense && !is_masked && step.units >= longest_run / (std::abs(step.stride) + 1);
    if (step.inner == nullptr && ahead != 0 && step.body->span() <= longest_run && !is_plain_stream)
      wrap(step, ahead, is_dense ? dense_batch(step) : lines_at_once / lines);
  } else if (!step.masks.empty()) {
    if (step.units >= 4 * lines_ahead) ahead = 64 * lines_ahead;
    if (ahead != 0) wrap(step, ahead, dense_lines_at_once);
  } else if (step.offsets != nullptr && step.size / step.units <= longest_run) {
    wrap_table(step, ahead);
  }
  bool any = step.wrapped[Pack] != nullptr;
  if (step.inner != nullptr) any |= visit(*step.inner, ahead, budget);
  for (const Part& entry : step.entries) any |= visit(*entry.step, ahead, budget);
  return any;
}

}  // namespace

int64_t large_count(const Node& node) {
  return divide_up((int64_t{24} << 20) / 64, lines_of(node) + (node.size / 64));
}

bool add_prefetching(Step& root) {
  int budget = 4096;  // Shared steps could otherwise be visited exponentially often.
  return visit(root, 0, budget);
}

}  // namespace typeflat::detail
