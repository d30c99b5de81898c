#include "boundary.hpp"
#include "buffer.hpp"
#include "typeflat/combine.hpp"
#include "typeflat/copy.hpp"
#include "typeflat/external32.hpp"

using namespace typeflat;
using namespace typeflat::c;

namespace {

/// Calls `copy` with the packed buffer from `*position` on, and advances that by what it returns.
template <class Copy>
[[gnu::always_inline]] inline int at_position(const void* packed, int64_t size, int64_t* position,
                                              Copy copy) {
  return guarded([&] {
    const int64_t start = required("position", position);
    if (start < 0 || start > size)
      fail(ErrorClass::Arg, "position ", start, " is outside the packed buffer of ", size, " bytes");
    *position = start + copy(bytes_at("the packed buffer", packed, size).subspan(as_size(start)));
  });
}

/// As `pack` and `unpack`, without the further call, which would show in a small copy.
[[gnu::always_inline]] inline int64_t run(Direction direction, const TypedBuffer& buffer,
                                          std::span<std::byte> packed) {
  buffer.run(direction, checked_packed(packed, buffer.size()));
  return buffer.size();
}

}  // namespace

[[gnu::flatten]] int typeflat_pack(const void* source, int64_t count, typeflat_layout layout, void* packed,
                                   int64_t packed_size, int64_t* position) {
  return at_position(packed, packed_size, position, [&](auto rest) {
    return run(Pack, {"source", layout_of(layout), source, count}, rest);
  });
}

[[gnu::flatten]] int typeflat_unpack(const void* packed, int64_t packed_size, int64_t* position,
                                     void* destination, int64_t count, typeflat_layout layout) {
  return at_position(packed, packed_size, position, [&](auto rest) {
    return run(Unpack, {"destination", layout_of(layout), destination, count}, rest);
  });
}

int typeflat_unpack_combine(const void* packed, int64_t packed_size, int64_t* position, void* destination,
                            int64_t count, typeflat_layout layout, MPI_Op op) {
  return at_position(packed, packed_size, position, [&](auto rest) {
    return unpack_combine(layout_of(layout), rest, destination, count, op_of(op));
  });
}

int typeflat_pack_external32(const void* source, int64_t count, typeflat_layout layout, void* packed,
                             int64_t packed_size, int64_t* position) {
  return at_position(packed, packed_size, position,
                     [&](auto rest) { return pack_external32(layout_of(layout), source, count, rest); });
}

int typeflat_unpack_external32(const void* packed, int64_t packed_size, int64_t* position, void* destination,
                               int64_t count, typeflat_layout layout) {
  return at_position(packed, packed_size, position, [&](auto rest) {
    return unpack_external32(layout_of(layout), rest, destination, count);
  });
}

int typeflat_external32_size(int64_t count, typeflat_layout layout, int64_t* size) {
  return guarded([&] { required("size", size) = external32_size(layout_of(layout), count); });
}

int typeflat_pack_piece(const void* source, int64_t count, typeflat_layout layout, void* piece,
                        int64_t piece_size, int64_t* done) {
  return guarded([&] {
    *done += pack_from(required("done", done), layout_of(layout), source, count,
                       bytes_at("piece", piece, piece_size));
  });
}

int typeflat_unpack_piece(const void* piece, int64_t piece_size, int64_t* done, void* destination,
                          int64_t count, typeflat_layout layout) {
  return guarded([&] {
    *done += unpack_from(required("done", done), layout_of(layout), bytes_at("piece", piece, piece_size),
                         destination, count);
  });
}

int typeflat_copy(const void* source, int64_t source_count, typeflat_layout source_layout, void* destination,
                  int64_t destination_count, typeflat_layout destination_layout) {
  return guarded([&] {
    copy(layout_of(source_layout, "source_layout"), source, source_count,
         layout_of(destination_layout, "destination_layout"), destination, destination_count);
  });
}

int typeflat_copy_segments(const void* source, int64_t source_count, const typeflat_segment* source_list,
                           void* destination, int64_t destination_count,
                           const typeflat_segment* destination_list, int64_t* copied) {
  return guarded([&] {
    ListPosition from;
    ListPosition to;
    required("copied", copied) = 0;
    *copied = copy(segments_at("source_list", source_list, source_count), source, from,
                   segments_at("destination_list", destination_list, destination_count), destination, to);
  });
}

int typeflat_fill(void* destination, int64_t count, typeflat_layout layout, const void* pattern,
                  int64_t pattern_size) {
  return guarded(
      [&] { fill(layout_of(layout), destination, count, bytes_at("pattern", pattern, pattern_size)); });
}
