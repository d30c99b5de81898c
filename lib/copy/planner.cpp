#include <unordered_map>

#include "kernels/kernels.hpp"
#include "normalise.hpp"
#include "plan.hpp"
#include "prefetch.hpp"
#include "spacing.hpp"
#include "tables.hpp"
#include "walk.hpp"

// Chooses a kernel for each node. A kernel that reorders is chosen only where no two stores can collide.
namespace typeflat::detail {
namespace {

constexpr int64_t cache_line = 64;
/// The memory that several passes over the same lines may cover and still find in the first-level cache.
constexpr int64_t reuse_bytes = 8192;
/// The count of a loop over instances, which is known only when it runs.
constexpr int64_t any_count = INT64_MAX;

/// How many innermost loops and lists one pass over a small node runs.
int64_t inner_loops(const Node& node) {
  if (node.depth <= 1 && node.kind != Kind::Sequence) return 1;
  int64_t loops = 0;
  for_each_child(node, [&](const Node& child, int64_t times) { loops += times * inner_loops(child); });
  return loops;
}

class Planner {
 public:
  Planner(Plan& plan, Swap swap) : plan_(plan), swap_(swap) { target(); }

  Step& step_for(const NodePtr& node) {
    if (node->is_run()) return run_step(node);
    if (node->kind == Kind::Repeat) return loop_step(node->count, node->stride, node->child, node);
    if (node->is_list_of_runs()) return run_list_step(node);
    if (is_cut_loop(*node)) return cut_loop_step(*node);
    if (has_short_loops(*node)) return run_list_step(expanded(*node));
    return node->child ? indexed_step(node) : sequence_step(node);
  }

  Step& run_step(const NodePtr& run) {
    Step& step = new_step(*run);
    step.units = run->size;
    step.unit_size = 1;
    step.kernels = contiguous_kernels(step.swap > 1);
    return step;
  }

  /// `whole` is the loop as a node, or null for a loop over instances.
  Step& loop_step(int64_t count, int64_t stride, const NodePtr& body, const NodePtr& whole) {
    Step& step = new_step(*body);
    step.body = body;
    step.units = count;
    step.stride = stride;
    step.unit_size = step.length = body->size;
    step.size = whole ? whole->size : 0;
    plan_shuffle(step, swap_);
    const Kernels shuffles = step.kernels;
    if (shuffles[Pack] != nullptr && shuffles[Unpack] != nullptr) return step;

    if (body->is_run()) {
      step.kernels = strided_kernels(body->size, step.swap > 1);
    } else if (!plan_columns(step)) {
      if (!step.shuffle && whole && has_short_loops(*whole)) return run_list_step(expanded(*whole));
      if (!plan_fields(step, stride == INT64_MIN ? 0 : std::abs(stride))) {
        step.inner = &step_for(body);
        step.kernels = nested_kernels(false);
      }
    }
    for (const Direction direction : {Pack, Unpack}) {
      if (shuffles[direction] != nullptr) step.kernels[direction] = shuffles[direction];
    }
    return step;
  }

 private:
  Step& new_step(const Node& node) {
    Step& step = plan_.steps.emplace_front();
    step.size = node.size;
    step.swap = swap_width(node.element, swap_);
    return step;
  }

  Step& new_list_step(const NodePtr& list) {
    Step& step = new_step(*list);
    step.list = list;
    step.units = list->count;
    step.unit_size = list->child ? list->child->size : 0;
    step.ends = list->ends.data();
    return step;
  }

  /// Whether a node is a loop of runs and then the start of one more, as the rows of a cyclic array often
  /// are.
  static bool is_cut_loop(const Node& node) {
    if (node.kind != Kind::Sequence || node.count != 2 || node.is_mixed()) return false;
    const Node& loop = *node.child_of(0);
    const Node& tail = *node.child_of(1);
    return loop.kind == Kind::Repeat && loop.child->is_run() && tail.is_run() &&
           tail.size < loop.child->size && node.offsets[1] - loop.offset_of(loop.count - 1) == loop.stride &&
           loop.stride > 0;
  }

  Step& cut_loop_step(const Node& node) {
    const NodePtr& loop = node.child_of(0);
    Step& step = loop_step(loop->count + 1, loop->stride, loop->child, loop);
    step.size = node.size;
    step.tail = node.child_of(1)->size;
    const Kernels strided = strided_kernels(step.length, step.swap > 1);
    for (const Direction direction : {Pack, Unpack}) {
      if (step.kernels[direction] == strided[direction])
        step.kernels[direction] = cut_loop_kernels()[direction];
    }
    step.fields = {{&field_step(step, step.length, node.element)},
                   {&field_step(step, step.tail, node.element), node.offsets[1], loop->size}};
    return step;
  }

  /// Whether a table of all the runs is small, and faster than the loops.
  static bool has_short_loops(const Node& node) {
    return !node.is_mixed() && node.segments <= 256 && node.segments < 6 * inner_loops(node);
  }

  /// The runs of a small node as one list, which the normaliser would fold again.
  static NodePtr expanded(const Node& node) {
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

  Step& run_list_step(const NodePtr& list) {
    Step& step = new_list_step(list);
    plan_run_list(step);
    return step;
  }

  /// A loop whose neighbouring iterations share cache lines, as the columns of a matrix do.
  bool plan_columns(Step& step) {
    const Node& body = *step.body;
    if (body.is_mixed() || !body.child || step.stride > 2 * cache_line || step.stride < -2 * cache_line)
      return false;
    const int64_t distance = std::abs(step.stride);
    const auto [item, gap] = spacing_of(body);
    if (!item->is_run() || distance < item->size || gap / distance < 2 ||
        body.segments != body.size / item->size)
      return false;
    step.inner = &step_for(step.body);
    if (step.inner->shuffle && gap <= 32 && step.units <= gap / distance) {
      step.block = reuse_bytes / gap;
      step.kernels = interleaved_kernels();
    } else {
      step.length = item->size;
      step.block = gap / distance;
      step.kernels = column_kernels(item->size, step.stride, step.swap > 1);
    }
    return true;
  }

  /// Copies a run of `length` from each unit of `parent`.
  Step& field_step(const Step& parent, int64_t length, Element element) {
    Step& field = plan_.steps.emplace_front();
    field.units = 1;
    field.length = length;
    field.size = parent.size;
    field.unit_size = parent.unit_size;
    field.stride = parent.stride;
    field.offsets = parent.offsets;
    field.swap = swap_width(element, swap_);
    field.kernels = (parent.list ? listed_kernels : strided_kernels)(length, field.swap > 1);
    return field;
  }

  /// Many copies of a few runs, `gap` or more apart: each run gets a loop of its own with a fixed length.
  bool plan_fields(Step& step, int64_t gap) {
    const Node& body = step.body ? *step.body : *step.list->child;
    const int64_t most_runs = 12;
    const bool few_runs = body.is_mixed() ? body.elements <= 8 * most_runs : body.segments <= most_runs;
    const bool loops_well = body.kind == Kind::Repeat && body.count >= 4;
    if (step.units < 16 || !few_runs || loops_well || gap < body.span()) return false;
    if (step.list) tabulate_entries(step);
    int64_t position = 0;
    for_each_run(body, [&](int64_t offset, int64_t length, Element element) {
      step.fields.push_back({&field_step(step, length, element), offset, position});
      position += length;
    });
    const int64_t touched = std::min(gap, body.size + (body.segments * cache_line));
    step.block = std::max<int64_t>(reuse_bytes / touched / 8 * 8, 16);
    step.kernels = fieldwise_kernels();
    return true;
  }

  Step& indexed_step(const NodePtr& list) {
    Step& step = new_list_step(list);
    if (!fits_table(*list) || !plan_fields(step, spacing_of(*list, list->child.get()).gap)) {
      step.inner = &step_for(list->child);
      step.kernels = nested_kernels(true);
    }
    return step;
  }

  Step& sequence_step(const NodePtr& list) {
    Step& step = new_list_step(list);
    for (int64_t i = 0; i < list->count; ++i) {
      const NodePtr& child = list->child_of(i);
      Step*& shared = planned_[child.get()];
      if (shared == nullptr) shared = &step_for(child);
      step.entries.push_back({shared, list->offsets[i], list->position_of(i)});
    }
    step.kernels = sequence_kernels();
    if (are_fields_of_one_array(step)) {
      const int64_t units = step.entries.front().step->units;
      step.block = std::max<int64_t>(reuse_bytes / std::min(divide_up(list->span(), units),
                                                            cache_line * divide_up(list->segments, units)),
                                     1);
      step.kernels = interleaved_kernels();
    }
    return step;
  }

  /// Whether the entries of a large sequence take different fields from the same array elements.
  static bool are_fields_of_one_array(const Step& step) {
    const Node& list = *step.list;
    const Node& first = *list.children.front();
    if (!first.child || list.span() < 4 * reuse_bytes || list.count > 64) return false;
    std::vector<Segment> fields;
    for (int64_t i = 0; i < list.count; ++i) {
      const Node* item = list.child_of(i).get();
      const Step& entry = *step.entries[as_size(i)].step;
      if (!same_places(first, *item) || entry.unit_size == 0 ||
          entry.units != step.entries.front().step->units)
        return false;
      while (item->child) item = item->child.get();
      fields.push_back({list.offsets[i] + item->lower, item->span()});
    }
    std::ranges::sort(fields, {}, &Segment::offset);
    const auto collide = [](const Segment& a, const Segment& b) { return a.offset + a.length > b.offset; };
    return std::ranges::adjacent_find(fields, collide) == fields.end() &&
           fields.back().offset + fields.back().length - fields.front().offset <= spacing_of(first).gap;
  }

  Plan& plan_;
  Swap swap_;
  std::unordered_map<const Node*, Step*> planned_;
};

}  // namespace

std::unique_ptr<Plan> plan_windowed(const NodePtr& node, Swap swap) {
  auto plan = std::make_unique<Plan>();
  plan->root = &Planner(*plan, swap).step_for(node);
  plan->units_per_instance = plan->root->units;
  return plan;
}

std::unique_ptr<Plan> plan_one(const NodePtr& node, Swap swap) {
  auto plan = plan_windowed(node, swap);
  plan->prefetches = large_count(*node) == 1 && add_prefetching(*plan->root);
  return plan;
}

std::unique_ptr<Plan> plan_many(const NodePtr& node, int64_t extent, Swap swap, bool large) {
  if (node->is_run() && extent == node->size) return plan_one(node, swap);
  auto plan = std::make_unique<Plan>();
  Planner planner(*plan, swap);
  const bool fuses =
      node->kind == Kind::Repeat && extent % node->count == 0 && extent / node->count == node->stride;
  plan->root = fuses ? &planner.loop_step(any_count, node->stride, node->child, nullptr)
                     : &planner.loop_step(any_count, extent, node, nullptr);
  plan->units_per_instance = fuses ? node->count : 1;
  plan->large_count = large_count(*node);
  plan->prefetches = large && add_prefetching(*plan->root);
  return plan;
}

}  // namespace typeflat::detail
