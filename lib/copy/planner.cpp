#include <unordered_map>

#include "kernels/kernels.hpp"
#include "normalise.hpp"
#include "rivals.hpp"
#include "spacing.hpp"
#include "tables.hpp"
#include "walk.hpp"

// Chooses a kernel for each node. A kernel that reorders is chosen only where no two stores can collide.
namespace typeflat::detail {
namespace {

/// The memory that several passes over the same lines may cover and still find in the first-level cache.
constexpr int64_t reuse_bytes = 8192;
/// The count of a loop over instances, which is known only when it runs.
constexpr int64_t any_count = INT64_MAX;

/// A loop that has no kernels yet. The size of one over instances is 0.
LoopStep loop_of(int64_t count, int64_t stride, const NodePtr& body, int64_t size) {
  LoopStep loop;
  loop.units = count;
  loop.stride = stride;
  loop.body = body;
  loop.unit_size = body->size;
  loop.size = size;
  return loop;
}

/// How many innermost loops and lists one pass over a small node runs.
int64_t inner_loops(const Node& node) {
  if (node.depth <= 1 && node.kind != Kind::Sequence) return 1;
  int64_t loops = 0;
  for_each_child(node, [&](const Node& child, int64_t times) { loops += times * inner_loops(child); });
  return loops;
}

/// Whether a table of all the runs is small, and faster than the loops.
bool has_short_loops(const Node& node) {
  return !node.is_mixed() && node.segments <= 256 && node.segments < 6 * inner_loops(node);
}

/// The runs of a small node as one list, which the normaliser would fold again.
NodePtr expanded(const Node& node) {
  Node list;
  list.kind = Kind::Runs;
  list.element = node.element;
  list.offsets = Array<int64_t>(node.segments);
  list.ends = Array<int64_t>(node.segments);
  list.count = 0;
  for_each_run(
      node, [&, size = int64_t{0}, last_end = int64_t{0}](int64_t offset, int64_t length, Element) mutable {
        if (list.count == 0 || offset != last_end) list.offsets[list.count++] = offset;
        list.ends[list.count - 1] = size += length;
        last_end = offset + length;
      });
  summarise(list);
  return std::make_shared<const Node>(std::move(list));
}

/// Whether a node is a loop of runs and then the start of one more, as the rows of a cyclic array often are.
bool is_cut_loop(const Node& node) {
  if (node.kind != Kind::Sequence || node.count != 2 || node.is_mixed()) return false;
  const Node& loop = *node.child_of(0);
  const Node& tail = *node.child_of(1);
  const bool is_rising_loop = loop.kind == Kind::Repeat && loop.child->is_run() && loop.stride > 0;
  return is_rising_loop && tail.is_run() && tail.size < loop.child->size &&
         node.offsets[1] - loop.offset_of(loop.count - 1) == loop.stride;
}

/// Whether `count` copies of a struct are best moved with a loop for each of its runs.
bool suits_fields(const Node& item, int64_t count) {
  constexpr int64_t most_runs = 12;
  const bool has_few_runs = item.is_mixed() ? item.elements <= 8 * most_runs : item.segments <= most_runs;
  const bool loops_well = item.kind == Kind::Repeat && item.count >= 4;
  return count >= 16 && has_few_runs && !loops_well;
}

/// Whether the entries of a large sequence take different fields from the same array elements.
bool are_fields_of_one_array(const SequenceStep& step) {
  const Node& list = *step.list;
  const Node& first = *list.children.front();
  if (!first.child || list.span() < 4 * reuse_bytes || list.count > 64) return false;
  std::vector<Segment> fields;
  for (int64_t i = 0; i < list.count; ++i) {
    const Node* item = list.child_of(i).get();
    const Step& entry = *step.entries[as_size(i)].step;
    if (!same_places(first, *item) || entry.unit_size == 0 || entry.units != step.entries.front().step->units)
      return false;
    while (item->child) item = item->child.get();
    fields.push_back({list.offsets[i] + item->lower, item->span()});
  }
  std::ranges::sort(fields, {}, &Segment::offset);
  const auto collide = [](const Segment& a, const Segment& b) { return a.offset + a.length > b.offset; };
  return std::ranges::adjacent_find(fields, collide) == fields.end() &&
         fields.back().offset + fields.back().length - fields.front().offset <= spacing_of(first).gap;
}

class Planner {
 public:
  explicit Planner(Plan& plan) : plan_(plan) { target(); }

  const Step& step_for(const NodePtr& node) {
    if (node->is_run()) return run_step(*node);
    if (node->kind == Kind::Repeat)
      return loop_step(loop_of(node->count, node->stride, node->child, node->size), node.get());
    if (node->is_list_of_runs()) return plan_run_list(plan_, node);
    if (is_cut_loop(*node)) return cut_loop_step(*node);
    if (has_short_loops(*node)) return plan_run_list(plan_, expanded(*node));
    return node->child ? indexed_step(node) : sequence_step(node);
  }

  /// `whole` is the loop as a node, if it may be expanded.
  const Step& loop_step(const LoopStep& loop, const Node* whole) {
    ShuffleStep* const shuffle = plan_shuffle(plan_, loop);
    if (shuffle == nullptr) return plain_loop_step(loop, whole);
    for (const Direction direction : {Pack, Unpack}) {
      if (shuffle->kernels[direction] != nullptr) continue;
      shuffle->kernels[direction] = unshuffled_kernels()[direction];
      shuffle->plain = &plain_loop_step(loop, nullptr);
    }
    return *shuffle;
  }

  /// Makes `root` the plan's, for instances of `node` that add at most `reach` bytes of memory each.
  void finish(const Step& root, const Node& node, double reach) {
    plan_.root = &root;
    plan_.loop = dynamic_cast<const LoopStep*>(&root);
    plan_.columns = dynamic_cast<const ColumnsStep*>(&root);
    plan_.is_contiguous = plan_.loop == nullptr && node.is_run();
    plan_.footprint = footprint_of(node, reach);
    if (!plan_.is_contiguous) plan_.raced_size = raced_size(plan_.footprint, has_aliasing_);
  }

 private:
  template <class Family>
  Family& add_loop_step(const LoopStep& loop, Kernels kernels) {
    auto& step = plan_.steps.add<Family>();
    static_cast<LoopStep&>(step) = loop;
    step.kernels = kernels;
    return step;
  }

  const Step& run_step(const Node& run) {
    auto& step = plan_.steps.add<RunStep>();
    step.units = step.size = run.size;
    step.unit_size = 1;
    step.swap = swap_width(run.element, plan_.swap);
    step.kernels = contiguous_kernels(step.swap > 1);
    return step;
  }

  const Step& cut_loop_step(const Node& node) {
    const Node& whole_runs = *node.child_of(0);
    LoopStep loop = loop_of(whole_runs.count + 1, whole_runs.stride, whole_runs.child, node.size);
    loop.tail = node.child_of(1)->size;
    return loop_step(loop, nullptr);
  }

  const Step& plain_loop_step(const LoopStep& loop, const Node* whole) {
    const Node& body = *loop.body;
    if (loop.tail != 0) {
      auto& step = add_loop_step<CutLoopStep>(loop, cut_loop_kernels());
      StridedStep& last = run_in_each(loop, loop.tail, body.element);
      last.units = 1;
      step.last = {&last, (loop.units - 1) * loop.stride, loop.size - loop.tail};
      step.runs = &run_in_each(loop, body.size, body.element);
      return step;
    }
    if (body.is_run()) return run_in_each(loop, body.size, body.element);
    if (const Step* const columns = columns_step(loop)) return *columns;
    if (whole != nullptr && has_short_loops(*whole)) return plan_run_list(plan_, expanded(*whole));
    const int64_t gap = loop.stride == INT64_MIN ? 0 : std::abs(loop.stride);
    if (suits_fields(body, loop.units) && gap >= body.span())
      return with_fields(add_loop_step<Fieldwise<LoopStep>>(loop, fieldwise_kernels<LoopStep>()), body, gap);
    auto& step = add_loop_step<NestedLoopStep>(loop, nested_loop_kernels());
    step.inner = &step_for(loop.body);
    return step;
  }

  /// Null unless neighbouring iterations share cache lines, as the columns of a matrix do.
  const Step* columns_step(const LoopStep& loop) {
    const Node& body = *loop.body;
    const bool is_close = loop.stride <= 2 * line_size && loop.stride >= -2 * line_size;
    // Only in a plain matrix can a column that swaps be cut between any two rows.
    const bool can_cut = plan_.swap == Swap::No || (body.kind == Kind::Repeat && body.depth == 1);
    if (!is_close || !can_cut || body.is_mixed() || !body.child) return nullptr;
    const int64_t distance = std::abs(loop.stride);
    const auto [item, gap] = spacing_of(body);
    const bool has_equal_runs = item->is_run() && body.segments == body.size / item->size;
    if (!has_equal_runs || distance < item->size || gap / distance < 2) return nullptr;
    auto& step = add_loop_step<ColumnsStep>(loop, column_kernels());
    step.inner = &step_for(loop.body);
    step.length = item->size;
    step.block = gap / distance;
    if (loop.stride == step.length && swap_width(body.element, plan_.swap) == 1)
      step.transposers = transposers(step.length);
    size_panels(step);
    return &step;
  }

  /// Copies a run of `length` from each unit of `loop`.
  StridedStep& run_in_each(const LoopStep& loop, int64_t length, Element element) {
    const int swap = swap_width(element, plan_.swap);
    auto& step = add_loop_step<StridedStep>(loop, strided_kernels(length, swap > 1));
    step.length = length;
    step.swap = swap;
    has_aliasing_ = has_aliasing_ || crowds_cache_sets(step);
    return step;
  }

  ListedStep& run_in_each(const TableStep& table, int64_t length, Element element) {
    auto& step = add_list_step<ListedStep>(plan_, table.list);
    step.offsets = table.offsets;
    step.length = length;
    step.swap = swap_width(element, plan_.swap);
    step.kernels = listed_kernels(length, step.swap > 1);
    return step;
  }

  /// Gives each run of `item`, whose copies are `gap` or more apart, a step with a fixed length.
  template <class Units>
  const Step& with_fields(Fieldwise<Units>& step, const Node& item, int64_t gap) {
    int64_t position = 0;
    for_each_run(item, [&](int64_t offset, int64_t length, Element element) {
      step.fields.push_back({&run_in_each(step, length, element), offset, position});
      position += length;
    });
    const int64_t touched = std::min(gap, item.size + (item.segments * line_size));
    step.block = std::max<int64_t>(reuse_bytes / touched / 8 * 8, 16);
    return step;
  }

  const Step& indexed_step(const NodePtr& list) {
    const Node& item = *list->child;
    if (fits_table(*list) && suits_fields(item, list->count)) {
      if (const int64_t gap = spacing_of(*list, &item).gap; gap >= item.span()) {
        auto& step = add_list_step<Fieldwise<TableStep>>(plan_, list);
        step.kernels = fieldwise_kernels<TableStep>();
        tabulate_entries(step);
        return with_fields(step, item, gap);
      }
    }
    auto& step = add_list_step<NestedListStep>(plan_, list);
    step.kernels = nested_list_kernels();
    step.inner = &step_for(list->child);
    return step;
  }

  const Step& sequence_step(const NodePtr& list) {
    auto& step = add_list_step<SequenceStep>(plan_, list);
    for (int64_t i = 0; i < list->count; ++i) {
      const NodePtr& child = list->child_of(i);
      const Step*& shared = planned_[child.get()];
      if (shared == nullptr) shared = &step_for(child);
      step.entries.push_back({shared, list->offsets[i], list->position_of(i)});
    }
    step.kernels = sequence_kernels();
    if (are_fields_of_one_array(step)) {
      const int64_t units = step.entries.front().step->units;
      const int64_t touched =
          std::min(divide_up(list->span(), units), line_size * divide_up(list->segments, units));
      step.block = std::max<int64_t>(reuse_bytes / touched, 1);
      step.kernels = interleaved_kernels();
    }
    return step;
  }

  Plan& plan_;
  std::unordered_map<const Node*, const Step*> planned_;
  bool has_aliasing_ = false;
};

}  // namespace

std::unique_ptr<Plan> plan_one(const NodePtr& node, Swap swap) {
  auto plan = std::make_unique<Plan>();
  plan->swap = swap;
  Planner planner(*plan);
  planner.finish(planner.step_for(node), *node, static_cast<double>(node->span()));
  plan->units_per_instance = plan->root->units;
  return plan;
}

std::unique_ptr<Plan> plan_many(const NodePtr& node, int64_t extent, Swap swap) {
  if (node->is_run() && extent == node->size) return plan_one(node, swap);
  auto plan = std::make_unique<Plan>();
  plan->swap = swap;
  Planner planner(*plan);
  const bool fuses =
      node->kind == Kind::Repeat && extent % node->count == 0 && extent / node->count == node->stride;
  const LoopStep loop =
      fuses ? loop_of(any_count, node->stride, node->child, 0) : loop_of(any_count, extent, node, 0);
  planner.finish(planner.loop_step(loop, nullptr), *node, std::abs(static_cast<double>(extent)));
  plan->units_per_instance = fuses ? node->count : 1;
  return plan;
}

}  // namespace typeflat::detail
