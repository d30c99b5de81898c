#pragma once

#include <span>
#include <vector>

#include "node.hpp"

// The encoding of node trees, shared by serialised Layouts and collective I/O. docs/format.md specifies it.
namespace typeflat::detail {

class WireWriter {
 public:
  void put_count(std::uint64_t value);
  void put_signed(int64_t value);
  void put_bytes(std::span<const std::byte> bytes);
  /// With `Typing::Bytes` the pattern is a byte form, and its elements are written as bytes.
  void put_pattern(const Placed& pattern, Typing typing);
  std::vector<std::byte> take();

 private:
  void put_node(const Node& node, Typing typing, std::span<const int64_t> children);
  std::byte* room(std::size_t bytes);

  std::vector<std::byte> bytes_;
  std::size_t used_ = 0;
};

/// Throws on any input that is cut short or invalid.
class WireReader {
 public:
  explicit WireReader(std::span<const std::byte> bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  /// A value in [0, limit].
  int64_t get_count(int64_t limit);
  int64_t get_signed();
  std::span<const std::byte> get_bytes(int64_t size);
  Placed get_pattern();
  [[nodiscard]] int64_t left() const { return end_ - next_; }

 private:
  std::uint64_t get_varint();
  Element get_element();
  NodePtr get_node(const std::vector<NodePtr>& earlier);

  const std::byte* next_;
  const std::byte* end_;
};

}  // namespace typeflat::detail
