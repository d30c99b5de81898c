#include "bundle.hpp"

#include "normalise.hpp"

namespace typeflat::detail {
namespace {

NodePtr in_loops_of(const Node& loops, const NodePtr& body) {
  if (loops.kind != Kind::Repeat) return body;
  return make_repeat(loops.count, loops.stride, in_loops_of(*loops.child, body));
}

}  // namespace

Bundle::Bundle(int rank, const Placed& request) : first_(request) {
  int64_t slack = INT64_MAX;
  const NodePtr* body = &request.node;
  for (; (*body)->kind == Kind::Repeat; body = &(*body)->child)
    slack = std::min(slack, (*body)->stride - (*body)->child->span());
  if ((*body)->is_run() && body != &request.node) room_ = (*body)->size + slack;
  runs_.push_back({0, *body});
  supplier_ = {(*body)->size, {{rank, 0, (*body)->size}}};
}

bool Bundle::add(int rank, const Placed& request) {
  const Node* loop = first_.node.get();
  const NodePtr* body = &request.node;
  for (; loop->kind == Kind::Repeat; loop = loop->child.get(), body = &(*body)->child) {
    const Node& other = **body;
    if (other.kind != Kind::Repeat || other.count != loop->count || other.stride != loop->stride)
      return false;
  }
  const Placed run{request.offset - first_.offset, *body};
  if (!run.node->is_run() || run.lower() < runs_.back().upper() || run.upper() > room_) return false;
  runs_.push_back(run);
  supplier_.members.push_back({rank, supplier_.period, run.size()});
  supplier_.period += run.size();
  return true;
}

Placed Bundle::pattern() const {
  if (runs_.size() == 1) return first_;
  return {first_.offset, in_loops_of(*first_.node, make_sequence(runs_, Typing::Bytes).node)};
}

Supplier Bundle::supplier() const {
  return runs_.size() > 1 ? supplier_ : Supplier{0, {{supplier_.members[0].rank}}};
}

}  // namespace typeflat::detail
