#include "wire.hpp"

#include <bit>
#include <limits>

#include "element_traits.hpp"
#include "normalise.hpp"
#include "typeflat/segment.hpp"
#include "walk.hpp"

namespace typeflat::detail {
namespace {

constexpr std::size_t longest_varint = 10;
constexpr int64_t unlimited = std::numeric_limits<int64_t>::max();

std::byte* write_varint(std::byte* out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<std::byte>(value | 0x80);
  *out++ = static_cast<std::byte>(value);
  return out;
}

std::uint64_t zigzag(int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
}

[[noreturn]] void invalid(const char* reason) {
  fail(ErrorClass::Arg, "invalid serialised Layout: ", reason);
}

}  // namespace

std::byte* WireWriter::room(std::size_t bytes) {
  if (bytes_.size() - used_ < bytes)
    bytes_.resize(std::max({used_ + bytes, 2 * bytes_.size(), std::size_t{128}}));
  return bytes_.data() + used_;
}

void WireWriter::put_count(std::uint64_t value) {
  std::byte* const out = room(longest_varint);
  used_ += as_size(write_varint(out, value) - out);
}

void WireWriter::put_signed(int64_t value) { put_count(zigzag(value)); }

void WireWriter::put_bytes(std::span<const std::byte> bytes) {
  std::ranges::copy(bytes, room(bytes.size()));
  used_ += bytes.size();
}

std::vector<std::byte> WireWriter::take() {
  bytes_.resize(std::exchange(used_, 0));
  return std::move(bytes_);
}

void WireWriter::put_node(const Node& node, Typing typing, std::span<const int64_t> children) {
  put_count(1 + static_cast<unsigned>(node.kind));
  const Element element = typing == Typing::Typed ? node.element : Element();
  if (children.empty()) {
    put_count(static_cast<unsigned>(element.type));
    put_count(element.size);
    put_signed(element.precision);
    put_signed(element.range);
  }
  put_count(as_size(node.is_run() ? node.size / element.size : node.count));
  for (const int64_t child : children) put_count(as_size(child));
  if (node.kind == Kind::Repeat) put_signed(node.stride);

  constexpr int64_t batch = 256;
  const int shift = std::countr_zero(element.size);
  const int64_t* const offsets = node.offsets.data();
  const int64_t* const ends = node.kind == Kind::Runs ? node.ends.data() : nullptr;
  int64_t offset = 0;
  int64_t position = 0;
  for (int64_t first = 0; first < node.offsets.size(); first += batch) {
    std::byte* out = room(2 * batch * longest_varint);
    for (int64_t i = first, last = std::min(first + batch, node.count); i < last; ++i) {
      out = write_varint(out, zigzag(offsets[i] - offset));
      offset = offsets[i];
      if (ends == nullptr) continue;
      out = write_varint(out, as_size(ends[i] - position) >> shift);
      position = ends[i];
    }
    used_ = as_size(out - bytes_.data());
  }
}

void WireWriter::put_pattern(const Placed& pattern, Typing typing) {
  put_signed(pattern.offset);
  if (pattern.node) {
    int64_t written = 0;
    fold<int64_t>(*pattern.node, [&](const Node& node, const auto& index_of) {
      std::vector<int64_t> children;
      for_each_child(node, [&](const Node& child, int64_t) { children.push_back(index_of(child)); });
      put_node(node, typing, children);
      return written++;
    });
  }
  put_count(0);
}

inline std::uint64_t WireReader::get_varint() {
  std::uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    if (next_ == end_) invalid("it is cut short");
    const auto byte = std::to_integer<std::uint64_t>(*next_++);
    if (shift == 63 && byte > 1) invalid("a number exceeds 64 bits");
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
}

int64_t WireReader::get_count(int64_t limit) {
  const std::uint64_t value = get_varint();
  if (limit < 0 || value > as_size(limit)) invalid("a count, kind or index is out of range");
  return static_cast<int64_t>(value);
}

int64_t WireReader::get_signed() {
  const std::uint64_t value = get_varint();
  return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
}

std::span<const std::byte> WireReader::get_bytes(int64_t size) {
  if (size > left()) invalid("it is cut short");
  return {std::exchange(next_, next_ + size), as_size(size)};
}

Element WireReader::get_element() {
  Element element(static_cast<Basic>(get_count(static_cast<int64_t>(Basic::Opaque))));
  element.size = static_cast<std::uint8_t>(get_count(32));
  for (std::int16_t* argument : {&element.precision, &element.range}) {
    const int64_t value = get_signed();
    if (!std::in_range<std::int16_t>(value)) invalid("a precision or range is out of range");
    *argument = static_cast<std::int16_t>(value);
  }
  return validated(element);
}

NodePtr WireReader::get_node(const std::vector<NodePtr>& earlier) {
  const int64_t tag = get_count(1 + static_cast<int64_t>(Kind::Sequence));
  if (tag == 0) return nullptr;
  const auto kind = static_cast<Kind>(tag - 1);
  const Element element = kind == Kind::Run || kind == Kind::Runs ? get_element() : Element();
  // Each entry of a list takes a byte at least, which bounds what is allocated.
  const int64_t count = get_count(kind == Kind::Run || kind == Kind::Repeat ? unlimited : left());
  const auto get_child = [&] { return earlier[as_size(get_count(std::ssize(earlier) - 1))]; };
  int64_t offset = 0;
  const auto get_offset = [&] { return offset = add(offset, get_signed()); };

  Placed made;
  if (kind == Kind::Run) {
    made.node = make_run(multiply(count, element.size), element);
  } else if (kind == Kind::Repeat) {
    const NodePtr child = get_child();
    made.node = make_repeat(count, get_signed(), child);
  } else if (kind == Kind::Indexed) {
    const NodePtr child = get_child();
    Array<int64_t> offsets(count);
    std::ranges::generate(offsets, get_offset);
    made = make_indexed(std::move(offsets), child);
  } else if (kind == Kind::Runs) {
    const auto run_at = [&](int64_t) {
      return Segment{get_offset(), multiply(get_count(unlimited), element.size)};
    };
    made = make_runs(count, run_at, element);
  } else {
    std::vector<Placed> entries(as_size(count));
    for (Placed& entry : entries) entry.node = get_child();
    for (Placed& entry : entries) entry.offset = get_offset();
    made = make_sequence(std::move(entries), Typing::Typed);
  }
  if (!made.node || made.offset != 0) invalid("a node is empty or does not start at offset 0");
  return made.node;
}

Placed WireReader::get_pattern() {
  const int64_t offset = get_signed();
  std::vector<NodePtr> nodes;
  while (NodePtr node = get_node(nodes)) nodes.push_back(std::move(node));
  return nodes.empty() ? Placed{} : Placed{offset, nodes.back()};
}

}  // namespace typeflat::detail
