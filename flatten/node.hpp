#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "array.hpp"
#include "typeflat/element.hpp"

namespace typeflat::detail {

enum class Kind : std::uint8_t {
  Run,       ///< `size` adjacent bytes.
  Repeat,    ///< `child`, `count` times, `stride` apart.
  Indexed,   ///< `child` at each of `offsets`.
  Runs,      ///< A run at each of `offsets`, ending at packed positions `ends`.
  Sequence,  ///< `children` at `offsets`, ending at packed positions `ends`.
};

/// Whether a pass keeps different elements apart, or sees only bytes.
enum class Typing : std::uint8_t { Typed, Bytes };

/// Bounds every recursion over nodes. The normaliser keeps real trees far shallower.
inline constexpr int max_depth = 512;

/// The first of `count` rising `ends` that lies beyond `position`, none of which is negative. It gallops from
/// a linear guess, since a binary search of a long list misses the cache at every step.
int64_t index_in(const int64_t* ends, int64_t count, int64_t position);

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// A non-empty pattern whose first byte, in typemap order, is at offset 0. Every kind but Run is a list of
/// `count` entries.
struct Node {
  Kind kind = Kind::Run;
  int64_t count = 1;
  int64_t stride = 0;
  NodePtr child;
  Array<int64_t> offsets;
  Array<int64_t> ends;
  std::vector<NodePtr> children;

  /// The type of every element, unless `byte_form` is set. Meaningless inside a byte form.
  Element element;
  /// Set where the elements differ: the same bytes, merged without regard to type.
  NodePtr byte_form;

  int64_t size = 0;
  int64_t lower = 0;     ///< The lowest offset.
  int64_t upper = 0;     ///< One past the highest offset.
  int64_t last_end = 0;  ///< One past the last byte in typemap order.
  int64_t segments = 1;
  int64_t elements = 0;
  int alignment = 1;
  int depth = 0;
  bool monotonic = true;

  [[nodiscard]] bool is_mixed() const { return byte_form != nullptr; }
  [[nodiscard]] bool is_run() const { return kind == Kind::Run; }
  /// Whether every entry is a run.
  [[nodiscard]] bool is_list_of_runs() const { return kind == Kind::Runs || (child && child->is_run()); }
  [[nodiscard]] int64_t span() const { return upper - lower; }

  [[nodiscard]] int64_t offset_of(int64_t i) const { return kind == Kind::Repeat ? i * stride : offsets[i]; }
  /// The packed position at which entry `i` starts; `i` may be `count`.
  [[nodiscard]] int64_t position_of(int64_t i) const {
    if (child) return i * child->size;
    return i == 0 ? 0 : ends[i - 1];
  }
  [[nodiscard]] int64_t size_of(int64_t i) const { return position_of(i + 1) - position_of(i); }
  /// Null for the entries of Runs.
  [[nodiscard]] const NodePtr& child_of(int64_t i) const {
    return kind == Kind::Sequence ? children[as_size(i)] : child;
  }
  /// The entry that holds packed `position`.
  [[nodiscard]] int64_t index_at(int64_t position) const {
    if (child) return position / child->size;
    return index_in(ends.data(), count, position);
  }
};

/// A node at an offset. A null node is the empty pattern.
struct Placed {
  int64_t offset = 0;
  NodePtr node;

  [[nodiscard]] int64_t size() const { return node ? node->size : 0; }
  [[nodiscard]] int64_t lower() const { return node ? offset + node->lower : 0; }
  [[nodiscard]] int64_t upper() const { return node ? offset + node->upper : 0; }
  [[nodiscard]] Placed shifted(int64_t by) const { return node ? Placed{add(offset, by), node} : Placed{}; }
};

inline const NodePtr& bytes_of(const NodePtr& node) {
  return node && node->byte_form ? node->byte_form : node;
}

/// Fills in the size, bounds and counts of a node whose entries are set, with overflow checks.
void summarise(Node& node);

/// Whether two nodes are built alike. May give up and say no on very large shared trees.
bool same_shape(const Node& a, const Node& b, Typing typing);

}  // namespace typeflat::detail
