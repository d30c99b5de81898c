#include "prefetch.hpp"

#include "kernels/kernels.hpp"

namespace typeflat::detail {
namespace {

constexpr int64_t longest_run = 1024;  // Hardware follows longer ones by itself.
constexpr int64_t lines_ahead = 128;
constexpr int64_t lines_at_once = 24;

/// About how many cache lines a node touches.
int64_t lines_of(const Node& node) {
  return std::min(node.segments + (node.size / 64), (node.span() / 64) + 1);
}

void wrap(Step& step, int64_t ahead, int64_t units_at_once) {
  step.ahead = ahead;
  step.units_prefetched = std::max<int64_t>(units_at_once, 1);
  step.wrapped = std::exchange(step.kernels, prefetching_kernels());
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
    if (is_fieldwise_loop) wrap(step, 2 * step.block * step.stride, step.block / 2);
    return is_fieldwise_loop;
  }
  if (step.body && std::abs(step.stride) < (int64_t{1} << 40)) {
    const int64_t lines = lines_of(*step.body);
    const bool is_dense = std::abs(step.stride) < step.body->span() + 64;
    const int64_t iterations = is_dense && lines <= 2 ? divide_up(64 * lines_ahead, std::abs(step.stride) + 1)
                                                      : divide_up(lines_ahead, lines);
    if (step.units >= 4 * iterations) ahead = iterations * step.stride;
    if (step.inner == nullptr && ahead != 0 && step.body->span() <= longest_run) {
      if (!is_dense) wrap(step, ahead, lines_at_once / lines);
      if (is_dense && step.units < longest_run / (std::abs(step.stride) + 1))
        wrap(step, ahead, divide_up(64 * (lines_at_once + 8), std::abs(step.stride) + 1));
    }
  } else if (step.offsets != nullptr && step.size / step.units <= longest_run) {
    const bool is_long = step.units >= 4 * lines_ahead;
    const bool is_sparse =
        !step.list->monotonic || step.list->span() / step.units > 128 + (step.size / step.units);
    if (is_long ? is_sparse : ahead != 0) wrap(step, is_long ? 0 : ahead, lines_at_once);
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
