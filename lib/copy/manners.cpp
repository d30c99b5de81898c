#include "manners.hpp"

#include "kernels/kernels.hpp"

namespace typeflat::detail {
namespace {

/// Longer runs prefetch line by line.
constexpr int64_t longest_batched = 1024;
constexpr int64_t lines_ahead = 128;
/// Bounds a walk over a plan, whose shared steps could be reached exponentially often.
constexpr int64_t most_visits = 4096;
/// A matrix with no more rows or columns is a few streams, which hardware follows.
constexpr int64_t few_streams = 16;

/// About how many cache lines a node touches.
int64_t lines_of(const Node& node) {
  return std::min(node.segments + (node.size / line_size), (node.span() / line_size) + 1);
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): steps live as long as their plan.
class Rewriter {
 public:
  Rewriter(Manner manner, Pace pace, StepStore& steps) : manner_(manner), pace_(pace), steps_(steps) {}

  /// `ahead` is the distance to the same place a few iterations of an enclosing loop later, or 0.
  const Step& visit(const Step& step, int64_t ahead) {
    if (--visits_left_ < 0) return step;
    if (const auto* const columns = dynamic_cast<const ColumnsStep*>(&step)) return visit_columns(*columns);
    if (const auto* const loop = dynamic_cast<const NestedLoopStep*>(&step))
      return with_inner(*loop, distance_ahead(*loop, ahead));
    if (const auto* const list = dynamic_cast<const NestedListStep*>(&step)) return with_inner(*list, ahead);
    if (const auto* const list = dynamic_cast<const SequenceStep*>(&step)) return with_entries(*list, ahead);
    if (const auto* const runs = dynamic_cast<const StridedStep*>(&step)) {
      if (!prefetches() || runs->length > longest_batched) return visit_runs(*runs);
    }
    if (!prefetches()) return step;
    if (const auto* const loop = dynamic_cast<const LoopStep*>(&step)) return prefetch_loop(*loop, ahead);
    if (const auto* const table = dynamic_cast<const TableStep*>(&step)) return prefetch_table(*table, ahead);
    if (const auto* const windows = dynamic_cast<const WindowStep*>(&step)) {
      if (step.units >= 4 * lines_ahead) ahead = line_size * lines_ahead;
      if (ahead != 0) return wrap(*windows, lines_at_once(), ahead);
    }
    return step;
  }

 private:
  [[nodiscard]] bool prefetches() const { return manner_ >= Manner::PrefetchNear; }
  [[nodiscard]] bool is_paced() const { return pace_ != Pace(); }
  [[nodiscard]] int64_t lines_at_once() const { return is_near(manner_) ? 12 : 24; }

  template <class Nested>
  const Step& with_inner(const Nested& step, int64_t ahead) {
    const Step& inner = visit(*step.inner, ahead);
    if (&inner == step.inner) return step;
    Nested& copy = steps_.add_copy(step);
    copy.inner = &inner;
    return copy;
  }

  const Step& with_entries(const SequenceStep& step, int64_t ahead) {
    if (step.block != 0 || step.units > visits_left_) return step;
    SequenceStep* copy = nullptr;
    for (std::size_t i = 0; i < step.entries.size(); ++i) {
      const Step& entry = visit(*step.entries[i].step, ahead);
      if (&entry == step.entries[i].step) continue;
      if (copy == nullptr) copy = &steps_.add_copy(step);
      copy->entries[i].step = &entry;
    }
    return copy != nullptr ? *copy : step;
  }

  const Step& visit_columns(const ColumnsStep& step) {
    if (std::min({step.units, step.block, step.body->segments}) <= few_streams) return step;
    if (manner_ == Manner::Simple) {
      // Column by column, short items or a crowded cache are far too slow to be worth a trial.
      const auto* const column = dynamic_cast<const StridedStep*>(step.inner);
      const bool is_hopeless = step.length < 8 || column == nullptr || crowds_cache_sets(*column);
      if (is_hopeless || is_paced()) return step;
      auto& untiled = steps_.add_copy<NestedLoopStep>(step);
      untiled.kernels = nested_loop_kernels();
      return untiled;
    }
    if (manner_ != Manner::PrefetchNear || step.transposers[Pack] == nullptr) return step;
    ColumnsStep& copy = steps_.add_copy(step);
    copy.prefetches = true;
    return copy;
  }

  const Step& visit_runs(const StridedStep& step) {
    if (step.swap > 1) return step;
    if (prefetches()) {
      StridedStep& copy = steps_.add_copy(step);
      copy.kernels = far_run_kernels(manner_);
      return copy;
    }
    const bool is_sparse = step.stride >= line_size || step.stride <= -line_size;
    if (!is_sparse || (is_paced() && !crowds_cache_sets(step))) return step;
    auto& paced = steps_.add<PacedStep>();
    static_cast<StridedStep&>(paced) = step;
    paced.pace = pace_;
    paced.kernels = paced_kernels(step.length);
    return paced;
  }

  static bool is_dense(const LoopStep& loop) { return std::abs(loop.stride) < loop.body->span() + line_size; }

  static int64_t distance_ahead(const LoopStep& loop, int64_t enclosing) {
    constexpr int64_t no_overflow = int64_t{1} << 40;
    if (loop.stride > no_overflow || loop.stride < -no_overflow) return 0;
    const int64_t bytes = is_dense(loop) ? std::abs(loop.stride) + 1 : INT64_MAX;
    const int64_t iterations =
        std::max(divide_up(line_size * lines_ahead, bytes), divide_up(lines_ahead, lines_of(*loop.body)));
    return loop.units >= 4 * iterations ? iterations * loop.stride : enclosing;
  }

  const Step& prefetch_loop(const LoopStep& loop, int64_t enclosing) {
    const int64_t ahead = distance_ahead(loop, enclosing);
    if (ahead == 0 || loop.body->span() > longest_batched) return loop;
    int64_t batch = lines_at_once() / lines_of(*loop.body);
    if (is_dense(loop)) batch = line_size * lines_at_once() / std::max(std::abs(loop.stride), loop.unit_size);
    int64_t group = 8;  // Whole iterations of an unrolled loop.
    if (const auto* const shuffle = dynamic_cast<const ShuffleStep*>(&loop)) group = shuffle->periods;
    if (batch > group / 2 || dynamic_cast<const Fieldwise<LoopStep>*>(&loop) != nullptr)
      batch = group * divide_up(std::max<int64_t>(batch, 1), group);
    return wrap(loop, batch, ahead);
  }

  /// A long table looks ahead in itself, and a short one in its next instances.
  const Step& prefetch_table(const TableStep& table, int64_t enclosing) {
    const Node& list = *table.list;
    const bool has_long_units =
        list.child ? list.child->span() > longest_batched : table.size / table.units > longest_batched;
    const bool is_short = table.units < 4 * lines_ahead;
    if (has_long_units || (is_short && enclosing == 0)) return table;
    const int64_t spacing = list.monotonic ? list.span() / table.units : INT64_MAX;
    const int64_t touched = std::min(spacing, line_size + (table.size / table.units));
    int64_t group = 8;
    if (!target().masks && table.unit_size == 0 && touched <= 4 * line_size) group = RaggedStep::batch;
    // A table takes longer than a loop to find what to prefetch, so it does so less often.
    const int64_t batch = group * divide_up(2 * line_size * lines_at_once(), group * touched);
    PrefetchStep& step = wrap(table, batch, 0);
    if (is_short) {
      step.bytes_ahead = enclosing;
    } else {
      step.units_ahead = std::max(line_size * lines_ahead / touched, step.batch);
    }
    return step;
  }

  template <class Family>
  PrefetchStep& wrap(const Family& wrapped, int64_t batch, int64_t ahead) {
    auto& step = steps_.add<PrefetchStep>();
    static_cast<Step&>(step) = wrapped;
    step.kernels = prefetching_kernels(wrapped, manner_);
    step.wrapped = &wrapped;
    step.batch = std::max<int64_t>(batch, 1);
    step.bytes_ahead = ahead;
    return step;
  }

  Manner manner_;
  Pace pace_;
  StepStore& steps_;
  int64_t visits_left_ = most_visits;
};
// NOLINTEND(bugprone-return-const-ref-from-parameter)

int64_t least_piece(const Step& step, int64_t& visits_left) {
  if (--visits_left < 0) return 0;
  if (const auto* const columns = dynamic_cast<const ColumnsStep*>(&step)) {
    constexpr int64_t wide_enough = 1024;
    const int64_t count = std::min({step.units, columns->block, wide_enough / std::abs(columns->stride)});
    return count * std::min(step.unit_size, INT64_MAX / wide_enough / wide_enough);
  }
  if (const auto* const loop = dynamic_cast<const NestedLoopStep*>(&step))
    return least_piece(*loop->inner, visits_left);
  if (const auto* const list = dynamic_cast<const NestedListStep*>(&step))
    return least_piece(*list->inner, visits_left);
  const auto* const sequence = dynamic_cast<const SequenceStep*>(&step);
  if (sequence == nullptr) return 0;
  if (sequence->block != 0) return step.size;
  int64_t least = 0;
  for (const Part& entry : sequence->entries) least = std::max(least, least_piece(*entry.step, visits_left));
  return least;
}

}  // namespace

bool crowds_cache_sets(const StridedStep& step) {
  // Every first-level cache has ways of 4 KiB or a multiple, of which such runs reach at most a quarter.
  constexpr int64_t crowding_stride = 256;
  return step.stride % crowding_stride == 0 && step.units >= 16 && step.length <= crowding_stride;
}

const Step& in_manner(const Step& root, Manner manner, Pace pace, StepStore& steps) {
  return manner == Manner::Plain ? root : Rewriter(manner, pace, steps).visit(root, 0);
}

int64_t least_piece(const Step& root) {
  int64_t visits_left = most_visits;
  return least_piece(root, visits_left);
}

}  // namespace typeflat::detail
