#include "access.hpp"
#include "element_traits.hpp"
#include "file_view.hpp"
#include "normalise.hpp"
#include "signature.hpp"
#include "typeflat/builders.hpp"
#include "typeflat/external32.hpp"

namespace typeflat::detail {
namespace {

/// The native size of the whole elements among the first `size` bytes of a typed node's external32 form.
int64_t native_size(const NodePtr& node, int64_t size) {
  if (!node->is_mixed()) return size / external_element(node->element).size * node->element.size;
  for (int64_t i = 0;; ++i) {
    const NodePtr& child = node->child_of(i);
    const int64_t each = packed_signature(child, external_element)->size;
    if (node->child) return (size / each * child->size) + native_size(child, size % each);
    if (size < each) return node->position_of(i) + native_size(child, size);
    size -= each;
  }
}

/// Converts the first `size` bytes of a piece's stream into its buffer, and returns what they are in memory.
int64_t convert_read(const Mapping& piece, const std::byte* stream, int64_t size) {
  void* const buffer = const_cast<void*>(piece.buffer);
  if (size == external32_size(piece.type, piece.count)) {
    unpack_external32(piece.type, {stream, as_size(size)}, buffer, piece.count);
    return piece.type.size() * piece.count;
  }
  const Layout all = contiguous(piece.count, piece.type);
  const Layout part = all.slice(0, native_size(all.data().typed.node, size));
  unpack_external32(part, {stream, as_size(size)}, buffer, 1);
  return part.size();
}

}  // namespace

Access make_external_access(Direction direction, std::span<const Mapping> mappings, int64_t file_size) {
  std::vector<Mapping> converted(mappings.begin(), mappings.end());
  std::vector<Array<std::byte>> streams;
  int64_t native = 0;
  for (Mapping& piece : converted) {
    const int64_t size = external32_size(piece.type, piece.count);
    native += TypedBuffer("buffer", piece.type, piece.buffer, piece.count).size();
    Array<std::byte>& stream = streams.emplace_back(size);
    if (direction == Pack)
      pack_external32(piece.type, piece.buffer, piece.count, {stream.data(), as_size(size)});
    piece = {Layout(Basic::Byte), stream.data(), size, piece.file, piece.request};
  }
  Access access = make_access(direction, converted);
  std::ranges::move(streams, std::back_inserter(access.buffers));
  access.finish = [=, first = std::move(access.finish),
                   pieces = std::vector(mappings.begin(), mappings.end())](int64_t moved) {
    if (first) moved = first(moved);
    if (direction == Pack) return native;
    int64_t total = 0;
    for (const Mapping& piece : pieces) moved -= size_before(piece.file, file_size);
    if (moved < 0)
      fail(ErrorClass::Io, "the file shrank below ", file_size, " bytes while it was being read");
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      total += convert_read(pieces[i], static_cast<const std::byte*>(converted[i].buffer),
                            size_before(pieces[i].file, file_size));
    }
    return total;
  };
  return access;
}

}  // namespace typeflat::detail
