#include "direct.hpp"

#include "loops.hpp"

namespace typeflat::detail {
namespace {

constexpr std::size_t most_loops = 8;

struct Loop {
  int64_t count;
  int64_t stride;
};

/// Loops from the outermost in, ending with the bytes of the run.
struct LoopsAndRun {
  std::array<Loop, most_loops> loops;
  std::size_t depth = 0;

  /// Stays empty unless the buffer is a plain nest that is best copied in order.
  explicit LoopsAndRun(const TypedBuffer& buffer) {
    if (buffer.loop() == nullptr) return;
    const LoopStep& root = *buffer.loop();
    if (root.tail != 0 || root.stride < root.body->span() || !root.body->monotonic) return;
    std::size_t used = 0;
    loops[used++] = {buffer.size() / root.unit_size, root.stride};
    const Node* node = root.body.get();
    for (; node->kind == Kind::Repeat && used + 1 < most_loops; node = node->child.get())
      loops[used++] = {node->count, node->stride};
    loops[used++] = {node->size, 1};
    if (node->is_run()) depth = used;
  }

  Loop& innermost() { return loops[depth - 1]; }
  /// Removes the innermost `count` iterations as a loop of their own.
  void take(int64_t count) {
    if (innermost().count == count) {
      --depth;
    } else {
      innermost() = {innermost().count / count, innermost().stride * count};
    }
  }
};

}  // namespace

bool copy_directly(const TypedBuffer& from, const TypedBuffer& to) {
  LoopsAndRun source(from);
  if (source.depth == 0) return false;
  LoopsAndRun destination(to);
  std::array<SharedLoop, 2 * most_loops> shared;  // From the innermost out.
  std::size_t depth = 0;
  while (source.depth > 0 && destination.depth > 0) {
    const Loop a = source.innermost();
    const Loop b = destination.innermost();
    const int64_t count = std::min(a.count, b.count);
    // Only the destination's outermost loop may be left unfinished.
    if (a.count % count != 0 || (b.count % count != 0 && (destination.depth > 1 || source.depth > 1)))
      return false;
    shared[depth++] = {count, a.stride, b.stride};
    source.take(count);
    destination.take(count);
  }
  // Shuffles through scratch beat plain moves of very short runs, and tables beat very short loops.
  if (source.depth > 0 || depth < 2 || shared[0].count < 8 || shared[1].count < 4) return false;
  copy_loops(shared[0].count, std::span(shared).first(depth).subspan(1), from.memory(), to.memory());
  return true;
}

}  // namespace typeflat::detail
