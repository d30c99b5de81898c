#include "stream.hpp"

#include "normalise.hpp"
#include "seek.hpp"
#include "segments.hpp"
#include "walk.hpp"

namespace typeflat::detail::exchanging {
namespace {

/// The same pattern with bytes as its elements.
NodePtr of_bytes(const Node& pattern) {
  return fold<NodePtr>(pattern, [](const Node& node, const auto& bytes_in) {
    if (node.is_run()) return make_run(node.size, Basic::Byte);
    if (node.kind == Kind::Repeat) return make_repeat(node.count, node.stride, bytes_in(*node.child));
    std::vector<Placed> entries;
    for (int64_t i = 0; i < node.count; ++i) {
      const NodePtr& child = node.child_of(i);
      entries.push_back(
          {node.offset_of(i), child ? bytes_in(*child) : make_run(node.size_of(i), Basic::Byte)});
    }
    return make_sequence(std::move(entries), Typing::Typed).node;
  });
}

}  // namespace

void Stream::add(const Transfer& transfer, Direction direction) {
  const Layout layout = transfer.type.layout();
  const int64_t bytes = sizes_.emplace_back(layout.data().checked_size(transfer.count));
  if (bytes == 0) return;
  const Placed instances = layout.data().instances(transfer.count);
  checked(instances.shifted(transfer.offset));
  std::unique_ptr<Combining> combining;
  if (direction == Unpack && transfer.op != Op::Replace)
    combining = std::make_unique<Combining>(layout, transfer.count, transfer.op);
  const TypedBuffer planned("", layout, /*any address*/ this, transfer.count);
  planned.prepare();
  items_.push_back({layout, transfer.count, transfer.offset, instances, size(), detail::add(size(), bytes),
                    std::move(combining), planned});
}

bool Stream::combines() const {
  return std::ranges::any_of(items_, [](const Item& item) { return item.combining != nullptr; });
}

int64_t Stream::run_length() const {
  int64_t runs = 0;
  for (const Item& item : items_) runs += item.bytes.node->segments;
  return size() / std::max<int64_t>(runs, 1);
}

int64_t Stream::least_piece(int64_t most) const {
  int64_t least = 0;
  for (const Item& item : items_) least = item.buffer.piece(least, most);
  return least;
}

Layout Stream::bytes_at(int64_t begin, int64_t end) const {
  std::vector<Placed> parts;
  for (const Item* item = item_at(begin); begin < end; begin = item++->end) {
    const Placed part =
        slice(item->bytes, begin - item->begin, std::min(end, item->end) - item->begin, Typing::Bytes);
    parts.push_back({part.offset + item->offset, of_bytes(*part.node)});
  }
  return make_layout(make_sequence(std::move(parts), Typing::Typed));
}

void Stream::bind(const char* name, const void* buffer) {
  buffer_ = address_at(buffer, 0);
  for (Item& item : items_) {
    if (buffer == nullptr) require_address(name, item.offset + item.bytes.offset);
    item.buffer = TypedBuffer(name, item.layout, address_at(buffer, item.offset), item.count);
  }
}

void Stream::copy(Direction direction, std::byte* packed, int64_t begin, int64_t end) const {
  for (const Item* item = item_at(begin); begin < end; ++item) {
    const int64_t next = std::min(end, item->end);
    if (direction == Pack) {
      item->buffer.run(Pack, packed, begin - item->begin, next - item->begin);
    } else {
      item->store(packed, begin - item->begin, next - item->begin);
    }
    packed += next - begin;
    begin = next;
  }
}

std::byte* Stream::in_place(int64_t begin, int64_t end) const {
  const Item& item = *item_at(begin);
  if (item.combining || end > item.end) return nullptr;
  int64_t position = begin - item.begin;
  Segment run{};
  next_segments(*item.bytes.node, 0, position, {&run, 1});
  return run.length >= end - begin ? item.buffer.memory() + run.offset : nullptr;
}

}  // namespace typeflat::detail::exchanging
